/* Installing packages in a target, and new targets that are like an old one. */
#include "fs/overlay.h"
#include "installed/catalog.h"
#include "system/ldconfig.h"

/* NULL for a folder, and for a path that install_over is going to refuse. */
static const struct mount *package_called(const struct root *root, const char *path)
{
    struct found found;
    bool is_found = !root_find_real_folder(root, path, &found);
    return is_found && found.mount && same_text(found.file.fs_path, ".") ? found.mount : NULL;
}

static bool are_releases_of_one(const struct package *a, const struct package *b)
{
    return a->format == b->format && a->format->installation == LAID_OVER_TARGET &&
           a->declared.name && same_text(a->declared.name, b->declared.name) &&
           are_for_one_machine(&a->declared, &b->declared);
}

/* An upgrade leaves the old release's settings, even those that the new release does not have. */
static void remove_older_release(struct eltool_target *target, const struct package *package)
{
    struct arena scratch = {0};
    const struct package **earlier =
        package->declared.name
            ? map_record(&target->arena, &target->installed, package->declared.name,
                         strlen(package->declared.name), const struct package *)
            : NULL;
    const struct package *older =
        earlier && *earlier && are_releases_of_one(*earlier, package) ? *earlier : NULL;
    text_list files = older ? paths_in_package(older, &scratch)
                            : files_of_installed_release(&target->root, package, &scratch);
    list_each (file, files)
        if (!starts_with(*file, "/etc/"))
            remove_from(&target->root, &target->arena, *file, older ? older->fs : NULL);
    if (earlier)
        *earlier = package;
    target->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

/* The links are made once for all overlays, since that takes a look at every new library. */
static bool add_overlays(struct eltool_target *target, text_list paths, struct eltool_error *error)
{
    target_forget(target);
    if (paths.count && !start_overlay(&target->root, &target->arena, error))
        return false;
    list_each (path, paths) {
        const struct mount *mount = package_called(&target->root, *path);
        if (mount)
            remove_older_release(target, package_at(mount));
        if (!install_over(&target->root, &target->arena, *path, error))
            return false;
        list_add(&target->arena, &target->overlays, arena_text(&target->arena, *path));
    }
    bool is_done = !paths.count || link_sonames(target, error);
    target_forget(target);
    return is_done;
}

static bool is_newer(const struct package *a, const struct package *b)
{
    return are_releases_of_one(a, b) && a->declared.version && b->declared.version &&
           a->format->compare_versions(a->declared.version, b->declared.version) > 0;
}

/* The packages that lie directly in a folder, each in its newest release; or else the path. */
static text_list with_packages_in(const struct root *root, struct arena *arena, const char *path)
{
    text_list paths = {0}, names = {0};
    struct map newest = {0};
    struct found found;
    bool is_certain;
    if (!root_find_typed(root, path, &found) && S_ISDIR(found.file.status.mode))
        names = file_names(&found.file, arena, "*");
    list_each (name, names) {
        const char *inner = arena_join(arena, path, "/", *name);
        const struct package_format *format = format_of_name(*name, &is_certain);
        const struct mount *mount = format ? package_called(root, inner) : NULL;
        const struct package *package = mount ? package_at(mount) : NULL;
        const char *key = package && package->declared.name ? package->declared.name : inner;
        const struct package **best =
            map_record(arena, &newest, key, strlen(key), const struct package *);
        if (!format || !best || (package ? package->format != format : !is_certain) ||
            (*best && package && is_newer(*best, package)))
            continue;
        *best = package;
        list_add(arena, &paths, inner);
    }
    if (!paths.count)
        list_add(arena, &paths, path);
    return paths;
}

bool eltool_target_add_overlay(struct eltool_target *target, const char *path,
                               struct eltool_error *error)
{
    if (target->open_processes)
        return fail(error, ELTOOL_INVALID, path, "cannot be laid over a target that is in use");
    struct arena scratch = {0};
    text_list paths = with_packages_in(&target->root, &scratch, path);
    bool is_done = arena_held(&scratch, path, error) && add_overlays(target, paths, error);
    arena_release(&scratch);
    return is_done;
}

bool install_beside(struct eltool_target *target, text_list paths, struct eltool_error *error)
{
    folder_stack folders = {0};
    struct mount *first = NULL;
    list_each (path, paths) {
        struct found found;
        int failure = root_find_real_folder(&target->root, *path, &found);
        if (failure)
            return fail_to_find(error, *path, failure, &found);
        first = path == paths.items ? found.mount : first;
        list_add(&target->arena, &folders, keep_file(&target->arena, &found.file));
        list_add(&target->arena, &target->side_by_side, arena_text(&target->arena, *path));
    }
    if (first && folders.count > 1)
        first->with_dependencies = new_layers(&target->arena, folders);
    return arena_held(&target->arena, NULL, error);
}

struct eltool_target *copy_target_with(const struct eltool_target *original, const char *root,
                                       text_list overlays, struct eltool_error *error)
{
    struct eltool_target_options options = original->options;
    options.root = root ? root : options.root;
    struct eltool_target *copy = eltool_target_open(&options, error);
    bool is_done = copy && add_overlays(copy, overlays, error) &&
                   install_beside(copy, original->side_by_side, error);
    list_each (call, original->dlopen_calls)
        is_done = is_done && eltool_target_add_dlopen(
                                 copy, call->name, call->global ? ELTOOL_DLOPEN_GLOBAL : 0, error);
    if (is_done) {
        copy->stand_in = original->stand_in;
        return copy;
    }
    eltool_target_close(copy);
    return NULL;
}
