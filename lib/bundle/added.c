/* The files and folders of --add, and what their links lead to. */

#include <errno.h>

#include "bundle/paths.h"
#include "bundle/relocatable.h"
#include "bundle/secrets.h"
#include "bundle/steps.h"
#include "bundle/take.h"

/* A file, a folder or a link that has yet to be taken. Of a link's file only the path is known. */
struct entry {
    struct file file;
    const char *path, *reason;
    const char *added; /* the real path of what --add named */
    bool is_asked_for; /* or else a link has led to the entry */
    bool is_named;     /* or else the entry was found in a folder */
    bool is_behind_barrier;
};

struct walk {
    struct bundle *bundle;
    LIST(struct entry) entries;
    LIST(struct entry) links; /* wait until the folders that they may lead into are known */
    struct map tops; /* where each file or folder that the walk starts at goes, by its source */
};

/* Where a file of the source goes, or NULL if the walk does not come to the file. */
static const char *destination_of(struct walk *walk, const char *source)
{
    struct arena *arena = &walk->bundle->arena;
    for (const char *top = source;; top = folder_of(arena, top)) {
        const char *path = map_get(&walk->tops, top);
        if (path)
            return arena_join(arena, path, "", rest_after(source, top));
        if (!*base_name(top))
            return NULL;
    }
}

static void add_top(struct walk *walk, struct entry entry)
{
    struct arena *arena = &walk->bundle->arena;
    entry.is_behind_barrier = lies_behind_barrier(walk->bundle, entry.file.path);
    map_add(arena, &walk->tops, entry.file.path, entry.path);
    list_add(arena, &walk->entries, entry);
}

/* The warning for a folder stands for all that the folder holds. */
static void guard_copy(struct walk *walk, const struct entry *entry, struct item *item)
{
    if (entry->is_behind_barrier && keep_from_others(item) &&
        map_get(&walk->tops, entry->file.path))
        warn_of_barrier(walk->bundle, entry->file.path);
}

static void take_file(struct walk *walk, const struct entry *entry)
{
    struct bundle *bundle = walk->bundle;
    struct arena *arena = &bundle->arena;
    struct item *item =
        add_file_item(bundle, entry->path, &entry->file, (struct purpose){.reason = entry->reason});
    if (!item)
        return;
    guard_copy(walk, entry, item);
    map_add(arena, &bundle->copies, item->source, item);
    map_add(arena, &bundle->added_folders, folder_of(arena, item->source), item->folder);
    list_add(arena, &bundle->added, (struct added_file){item, entry->is_named});
}

/* A stub of a provided library would be found before the target's own. */
static void add_entry(struct walk *walk, const struct entry *folder,
                      const struct folder_entry *listed)
{
    struct bundle *bundle = walk->bundle;
    const char *source = path_in(&bundle->arena, folder->file.path, listed->name);
    struct entry entry = {{.path = source},
                          path_in(&bundle->arena, folder->path, listed->name),
                          folder->reason,
                          folder->added,
                          .is_asked_for = folder->is_asked_for,
                          .is_behind_barrier = folder->is_behind_barrier};
    if (is_excluded(bundle, source) || platform_provides(&bundle->platform, listed->name))
        return;
    if (S_ISLNK(listed->type))
        list_add(&bundle->arena, &walk->links, entry);
    else if (find_named(bundle, source, &entry.file) &&
             (entry.is_asked_for || may_copy_unasked(bundle, &entry.file, NULL, entry.added)))
        list_add(&bundle->arena, &walk->entries, entry);
}

static void take_folder(struct walk *walk, struct entry *folder)
{
    struct bundle *bundle = walk->bundle;
    struct item *item = add_folder_item(bundle, folder->path, false);
    entry_list entries;
    int failure = file_list(&folder->file, &bundle->arena, &entries);
    if (failure && failure != ENOTSUP)
        set_system_error(&bundle->failure, folder->file.path, failure);
    if (!item)
        return;
    item->mode = S_IFDIR | S_IRWXU | (folder->file.status.mode & (ACCESSPERMS | S_ISVTX));
    guard_copy(walk, folder, item);
    /* The copy's own mode is no guard: another added folder may go to the same place. */
    folder->is_behind_barrier |= is_barrier(bundle, &folder->file);
    list_each (listed, entries)
        if (!has_failed(bundle))
            add_entry(walk, folder, listed);
}

static void take_entry(struct walk *walk, struct entry entry)
{
    if (S_ISDIR(entry.file.status.mode))
        take_folder(walk, &entry);
    else if (S_ISREG(entry.file.status.mode))
        take_file(walk, &entry);
    else
        add_warning(walk->bundle, entry.file.path, NULL,
                    "is a device, a pipe or a socket, and is left out");
}

static bool may_follow(struct bundle *bundle, const struct entry *link, const struct file *target)
{
    if (!lies_in(link->file.path, target->path))
        return may_copy_unasked(bundle, target, link->file.path, link->added);
    add_warning(bundle, link->file.path, "add what is needed of that",
                "leads to %s, which holds the link itself, and is not followed", target->path);
    return false;
}

static void keep_link(struct bundle *bundle, const struct entry *link, const char *text)
{
    add_link_item(bundle, link->path, text, link->file.path,
                  (struct purpose){.reason = link->reason});
}

static void keep_link_as_it_is(struct bundle *bundle, const struct entry *link)
{
    struct trace trace = {.arena = &bundle->arena};
    struct found found;
    trace_path(&bundle->source->root, link->file.path, TYPED, &trace, &found);
    if (trace.waypoints.count)
        keep_link(bundle, link, trace.waypoints.items[0].link);
}

static void keep_link_to(struct bundle *bundle, const struct entry *link, const char *path)
{
    const char *way = relative_path(&bundle->arena, folder_of(&bundle->arena, link->path), path);
    /* The link was named and found in a folder too, and its target has taken its place. */
    if (!same_text(path, link->path))
        keep_link(bundle, link, *way ? way : ".");
}

/* In a relocatable folder, what lies outside takes the place of the first link there. */
static void take_link(struct walk *walk, struct entry link)
{
    struct bundle *bundle = walk->bundle;
    const char *source = link.file.path;
    struct found found;
    bool is_there = !root_find_real(&bundle->source->root, source, &found) &&
                    !is_excluded(bundle, found.file.path);
    const char *known = is_there ? destination_of(walk, found.file.path) : NULL;
    if (!is_there || !(known || link.is_named || may_follow(bundle, &link, &found.file))) {
        keep_link_as_it_is(bundle, &link);
        return;
    }
    const char *through = link.is_named ? source : folder_of(&bundle->arena, source);
    struct entry target = {keep_file(&bundle->arena, &found.file),
                           link.path,
                           text_of(bundle, "added through %s", own_path(bundle, through)),
                           link.added,
                           .is_asked_for = link.is_named,
                           .is_named = link.is_named};
    if (!bundle->options.relocatable) {
        keep_link_as_it_is(bundle, &link);
        take_typed_way(bundle, source, link.reason);
        target.path = own_path(bundle, target.file.path);
    } else if (known) {
        keep_link_to(bundle, &link, known);
    }
    if (!known)
        add_top(walk, target);
}

/* The real path of a typed name itself, which for a link is not the path of its target. */
static const char *path_of_name(struct bundle *bundle, const char *typed, const struct file *file)
{
    const char *path = without_last_slashes(&bundle->arena, typed);
    const char *name = base_name(path);
    struct file folder;
    if (!*name || same_text(name, ".") || same_text(name, "..") ||
        !find_named(bundle, text_of(bundle, "%.*s.", (int)(name - path), path), &folder))
        return file->path;
    return path_in(&bundle->arena, folder.path, name);
}

static void add_named(struct walk *walk, const char *typed)
{
    struct bundle *bundle = walk->bundle;
    struct entry entry = {.reason = "added", .is_asked_for = true, .is_named = true};
    if (!find_named(bundle, typed, &entry.file))
        return;
    const char *source = path_of_name(bundle, typed, &entry.file);
    if (is_excluded(bundle, source) || is_excluded(bundle, entry.file.path))
        return;
    entry.added = entry.file.path;
    list_add(&bundle->arena, &bundle->added_paths, entry.added);
    if (!bundle->options.relocatable) {
        take_typed_way(bundle, typed, entry.reason);
        entry.path = own_path(bundle, entry.file.path);
        add_top(walk, entry);
        return;
    }
    entry.path = place_for_added(bundle, source);
    if (same_text(source, entry.file.path)) {
        add_top(walk, entry);
    } else {
        entry.file = (struct file){.path = source};
        list_add(&bundle->arena, &walk->links, entry);
    }
}

void take_added(struct bundle *bundle)
{
    struct walk walk = {.bundle = bundle};
    for (const char *const *path = bundle->options.added; path && *path && !has_failed(bundle);
         path++)
        add_named(&walk, *path);
    for (size_t next_entry = 0, next_link = 0; !has_failed(bundle);) {
        if (next_entry < walk.entries.count)
            take_entry(&walk, walk.entries.items[next_entry++]);
        else if (next_link < walk.links.count)
            take_link(&walk, walk.links.items[next_link++]);
        else
            break;
    }
}
