#include "bundle/take.h"

#include <fnmatch.h>

#include "bundle/secrets.h"

static void take_waypoint(struct bundle *bundle, const struct waypoint *waypoint,
                          struct purpose purpose)
{
    const char *path = own_path(bundle, waypoint->path);
    if (waypoint->link)
        add_link_item(bundle, path, waypoint->link, waypoint->path, purpose);
    else if (*path)
        add_folder_item(bundle, path, purpose.is_supplied);
}

/* Gives false if the path leads nowhere. */
static bool take_way(struct bundle *bundle, const char *path, enum manner manner,
                     struct purpose purpose, struct found *found)
{
    const struct root *root = &bundle->source->root;
    struct trace trace = {.arena = &bundle->arena};
    if (trace_path(root, path, manner, &trace, found))
        return false;
    if (!purpose.reason)
        purpose.reason = text_of(bundle, "on the way to %s", base_name(found->file.path));
    /* How the user came to the root is no part of the root. */
    bool only_inside = manner & TYPED && is_inside(root, found->file.path);
    list_each (waypoint, trace.waypoints)
        if (!only_inside || is_inside(root, waypoint->path))
            take_waypoint(bundle, waypoint, purpose);
    return true;
}

struct item *take_path(struct bundle *bundle, const char *path, struct purpose purpose)
{
    struct found found;
    struct purpose of_links = {.is_supplied = purpose.is_supplied};
    if (!take_way(bundle, path, 0, of_links, &found) || !S_ISREG(found.file.status.mode))
        return NULL;
    struct item *item =
        add_file_item(bundle, own_path(bundle, found.file.path), &found.file, purpose);
    if (item && !item->is_supplied && lies_behind_barrier(bundle, item->source) &&
        keep_from_others(item))
        warn_of_barrier(bundle, item->source);
    return item;
}

void take_typed_way(struct bundle *bundle, const char *path, const char *reason)
{
    struct found found;
    take_way(bundle, path, TYPED, (struct purpose){.reason = reason}, &found);
}

bool find_named(struct bundle *bundle, const char *path, struct file *file)
{
    struct found found;
    int failure = resolve_path(&bundle->source->root, path, TYPED | OPENS_PACKAGES, &found);
    if (failure)
        return fail_to_find(&bundle->failure, path, failure, &found);
    *file = keep_file(&bundle->arena, &found.file);
    return !has_failed(bundle);
}

/* A glob with a slash takes in all that lies under a folder, and may start at any name. */
static bool matches(const char *glob, const char *path)
{
    if (!strchr(glob, '/'))
        return matches_glob(glob, base_name(path));
    if (*glob == '/')
        return fnmatch(glob, path, FNM_LEADING_DIR) == 0;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(glob, slash + 1, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

bool is_excluded(struct bundle *bundle, const char *path)
{
    bool any = false;
    for (const char *const *glob = bundle->options.excluded; glob && *glob; glob++) {
        if (!matches(*glob, own_path(bundle, path)))
            continue;
        map_add(&bundle->arena, &bundle->used_globs, *glob, *glob);
        any = true;
    }
    return any;
}

void warn_of_unused_globs(struct bundle *bundle)
{
    for (const char *const *glob = bundle->options.excluded; glob && *glob; glob++)
        if (!map_get(&bundle->used_globs, *glob))
            add_warning(bundle, *glob,
                        strchr(*glob, '/') ? NULL
                                           : "a glob for a folder has a slash, as in */gconv",
                        "matches no file, so nothing is left out for it");
}
