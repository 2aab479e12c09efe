#include "bundle/take.h"

#include <fnmatch.h>

static void take_waypoint(struct bundle *bundle, const struct waypoint *waypoint,
                          struct purpose purpose)
{
    const char *path = own_path(bundle, waypoint->path);
    if (waypoint->link)
        add_link_item(bundle, path, waypoint->link, waypoint->path, purpose);
    else if (*path)
        add_folder_item(bundle, path, purpose.is_supplied);
}

static struct item *take(struct bundle *bundle, const char *path, enum manner manner,
                         struct purpose purpose)
{
    const struct root *root = &bundle->source->root;
    struct trace trace = {.arena = &bundle->arena};
    struct found found;
    if (trace_path(root, path, manner, &trace, &found))
        return NULL;
    const struct file *file = &found.file;
    struct purpose on_the_way = {text_of(bundle, "leads to %s", base_name(file->path)),
                                 purpose.is_supplied};
    /* How the user came to the root is no part of it. */
    bool only_inside = manner & TYPED && is_inside(root, file->path);
    list_each (waypoint, trace.waypoints)
        if (!only_inside || is_inside(root, waypoint->path))
            take_waypoint(bundle, waypoint, on_the_way);
    if (S_ISDIR(file->status.mode))
        return add_folder_item(bundle, own_path(bundle, file->path), purpose.is_supplied);
    if (S_ISREG(file->status.mode))
        return add_file_item(bundle, own_path(bundle, file->path), file, purpose);
    return NULL;
}

struct item *take_path(struct bundle *bundle, const char *path, struct purpose purpose)
{
    return take(bundle, path, 0, purpose);
}

struct item *take_typed_path(struct bundle *bundle, const char *path, struct purpose purpose)
{
    return take(bundle, path, TYPED, purpose);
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
    for (const char *rest = path; rest; rest = strchr(rest + 1, '/'))
        if (fnmatch(glob, rest + (*glob != '/' && *rest == '/'), FNM_LEADING_DIR) == 0)
            return true;
        else if (*glob == '/' || !*rest)
            break;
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
            add_warning(bundle, *glob, NULL, "matches no file, so nothing is left out for it");
}
