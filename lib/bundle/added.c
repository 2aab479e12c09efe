#include "bundle/added.h"

#include <errno.h>

#include "bundle/paths.h"
#include "bundle/relocatable.h"
#include "bundle/secrets.h"
#include "bundle/take.h"

/* A file or folder that has yet to be taken. */
struct entry {
    struct file file;
    const char *path, *reason;
    bool is_asked_for; /* or else a link has led to it */
};

struct walk {
    struct bundle *bundle;
    LIST(struct entry) entries;
    LIST(struct destination) links; /* wait until the folders that they may lead into are known */
};

static const struct destination *destination_of(const struct bundle *bundle, const char *source)
{
    list_each (destination, bundle->destinations)
        if (lies_in(source, destination->source))
            return destination;
    return NULL;
}

static void add_top(struct walk *walk, struct entry entry)
{
    struct bundle *bundle = walk->bundle;
    list_add(&bundle->arena, &bundle->destinations,
             (struct destination){entry.file.path, entry.path});
    list_add(&bundle->arena, &walk->entries, entry);
}

static void take_file(struct bundle *bundle, const struct entry *entry, bool is_named)
{
    struct item *item =
        add_file_item(bundle, entry->path, &entry->file, (struct purpose){.reason = entry->reason});
    if (!item)
        return;
    map_add(&bundle->arena, &bundle->copies, item->source, item);
    list_add(&bundle->arena, &bundle->added, (struct added_file){item, is_named});
}

static void add_entry(struct walk *walk, const struct entry *folder,
                      const struct folder_entry *listed)
{
    struct bundle *bundle = walk->bundle;
    const char *source = path_in(&bundle->arena, folder->file.path, listed->name);
    struct entry entry = *folder;
    entry.path = path_in(&bundle->arena, folder->path, listed->name);
    if (is_excluded(bundle, source))
        return;
    if (S_ISLNK(listed->type))
        list_add(&bundle->arena, &walk->links, (struct destination){source, entry.path});
    else if (find_named(bundle, source, &entry.file) &&
             (entry.is_asked_for || may_copy_unasked(bundle, &entry.file)))
        list_add(&bundle->arena, &walk->entries, entry);
}

static void take_folder(struct walk *walk, const struct entry *folder)
{
    struct bundle *bundle = walk->bundle;
    struct item *item = add_folder_item(bundle, folder->path, false);
    entry_list entries;
    int failure = file_list(&folder->file, &bundle->arena, &entries);
    if (failure && failure != ENOTSUP)
        set_system_error(&bundle->failure, folder->file.path, failure);
    if (!item)
        return;
    item->mode = S_IFDIR | S_IRWXU | (folder->file.status.mode & ACCESSPERMS);
    list_each (listed, entries)
        if (!has_failed(bundle))
            add_entry(walk, folder, listed);
}

static void take_entry(struct walk *walk, struct entry entry, bool is_named)
{
    if (S_ISDIR(entry.file.status.mode))
        take_folder(walk, &entry);
    else if (S_ISREG(entry.file.status.mode))
        take_file(walk->bundle, &entry, is_named);
    else
        add_warning(walk->bundle, entry.file.path, NULL,
                    "is a device, a pipe or a socket, and is left out");
}

static bool may_follow(struct bundle *bundle, const char *link, const struct file *target)
{
    if (!lies_in(link, target->path))
        return may_copy_unasked(bundle, target);
    add_warning(bundle, link, "add what is needed of that",
                "leads to %s, which holds the link itself, and is not followed", target->path);
    return false;
}

static void keep_link(struct bundle *bundle, struct destination link, const char *text)
{
    add_link_item(bundle, link.path, text, link.source, (struct purpose){.reason = "added"});
}

static void keep_link_as_it_is(struct bundle *bundle, struct destination link)
{
    struct trace trace = {.arena = &bundle->arena};
    struct found found;
    trace_path(&bundle->source->root, link.source, TYPED, &trace, &found);
    if (trace.waypoints.count)
        keep_link(bundle, link, trace.waypoints.items[0].link);
}

/* In a relocatable folder, what lies outside takes the place of the first link to it. */
static void take_link(struct walk *walk, struct destination link)
{
    struct bundle *bundle = walk->bundle;
    struct arena *arena = &bundle->arena;
    struct found found;
    bool is_there = !root_find_real(&bundle->source->root, link.source, &found) &&
                    !is_excluded(bundle, found.file.path);
    const struct destination *known = is_there ? destination_of(bundle, found.file.path) : NULL;
    if (!is_there || (!known && !may_follow(bundle, link.source, &found.file))) {
        keep_link_as_it_is(bundle, link);
        return;
    }
    struct entry entry = {keep_file(arena, &found.file), link.path,
                          text_of(bundle, "added through %s", base_name(link.source)), false};
    if (!bundle->options.relocatable) {
        keep_link_as_it_is(bundle, link);
        take_typed_path(bundle, link.source, (struct purpose){.reason = entry.reason});
        entry.path = own_path(bundle, entry.file.path);
    } else if (known) {
        const char *path =
            arena_join(arena, known->path, "", rest_after(entry.file.path, known->source));
        const char *way = relative_path(arena, folder_of(arena, link.path), path);
        keep_link(bundle, link, *way ? way : ".");
    }
    if (!known)
        add_top(walk, entry);
}

static void add_named(struct walk *walk, const char *typed)
{
    struct bundle *bundle = walk->bundle;
    struct entry entry = {.reason = "added", .is_asked_for = true};
    if (!find_named(bundle, typed, &entry.file))
        return;
    if (bundle->options.relocatable) {
        entry.path = place_for_added(bundle, typed, entry.file.path);
    } else {
        take_typed_path(bundle, typed, (struct purpose){.reason = entry.reason});
        entry.path = own_path(bundle, entry.file.path);
    }
    add_top(walk, entry);
}

void take_added(struct bundle *bundle)
{
    struct walk walk = {.bundle = bundle};
    for (const char *const *path = bundle->options.added; path && *path && !has_failed(bundle);
         path++)
        add_named(&walk, *path);
    size_t named = walk.entries.count, next_entry = 0, next_link = 0;
    while (!has_failed(bundle) &&
           (next_entry < walk.entries.count || next_link < walk.links.count)) {
        if (next_entry < walk.entries.count) {
            take_entry(&walk, walk.entries.items[next_entry], next_entry < named);
            next_entry++;
        } else {
            take_link(&walk, walk.links.items[next_link++]);
        }
    }
}
