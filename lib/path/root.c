#include "path/root.h"

#include <stdio.h>
#include <unistd.h>

#include "fs/folder.h"

const struct root no_root = {.path = ""};

const char *root_strip(const struct root *root, const char *path)
{
    if (!is_inside(root, path))
        return path;
    return path[root->length] ? path + root->length : "/";
}

const char *root_join(const struct root *root, struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    if (root->working_folder && *path != '/')
        return arena_join(arena, root->working_folder, "/", without_dot(path));
    if (!root->length)
        return path;
    if (*path == '/')
        return arena_join(arena, root->path, "", path);
    bool working_inside = getcwd(folder, sizeof folder) && is_inside(root, folder);
    return arena_join(arena, working_inside ? folder : root->path, "/", path);
}

/* Without a root the kernel follows the links in one call, but knows nothing of packages. */
static int find(const struct root *root, const char *path, enum manner manner, struct found *found)
{
    if (root->fs)
        return resolve_path(root, path, manner, found);
    found->steps = 0;
    found->mount = NULL;
    found->file = (struct file){.path = path, .fs = machine_fs, .fs_path = path};
    int failure = machine_fs->look_up(machine_fs, path, &found->file.status);
    bool may_enter = root->mounts && (manner & OPENS_PACKAGES || root->mounts->all.count);
    if ((failure != ENOTDIR && failure != ENOENT) || !may_enter)
        return failure;
    failure = resolve_path(root, path, manner, found);
    found->steps = 0;
    return failure;
}

int root_find(const struct root *root, const char *path, struct found *found)
{
    return find(root, path, KEEPS_SPELLING, found);
}

int root_find_typed(const struct root *root, const char *path, struct found *found)
{
    return find(root, path, TYPED | OPENS_PACKAGES | (root->length ? 0 : KEEPS_SPELLING), found);
}

int root_find_real(const struct root *root, const char *path, struct found *found)
{
    return resolve_path(root, path, TYPED, found);
}

int root_follow_link(const struct root *root, const char *path, struct found *found)
{
    char real[2 * PATH_MAX];
    snprintf(real, PATH_MAX, "%.*s.", (int)(base_name(path) - path), path);
    int failure = root_find_real(root, real, found);
    snprintf(real, sizeof real, "%s/%s", failure ? "" : found->file.path, base_name(path));
    return failure ? failure : find(root, real, 0, found);
}

int root_find_as_folder(const struct root *root, const char *path, struct found *found)
{
    char inside[PATH_MAX + 1];
    int failure = root_find_typed(root, path, found);
    if (failure || !is_package(&found->file))
        return failure;
    snprintf(inside, sizeof inside, "%s/", path);
    return resolve_path(root, inside, TYPED | OPENS_PACKAGES, found);
}

int root_find_real_folder(const struct root *root, const char *path, struct found *found)
{
    int failure = root_find_as_folder(root, path, found);
    return failure || found->file.path == found->buffer ? failure
                                                        : root_find_real(root, path, found);
}

bool fail_to_find(struct eltool_error *error, const char *path, int failure,
                  const struct found *found)
{
    if (failure == TOO_DEEP_IN_PACKAGES)
        return fail(error, ELTOOL_LIMIT, path,
                    "leads through more than %d packages within each other", MOST_NESTED_PACKAGES);
    if (failure != BAD_PACKAGE || !found->mount)
        return fail_system(error, path, failure);
    const char *package = found->mount->public.path;
    bool is_named = same_text(base_name(package), base_name(path));
    return no_kept_error(&found->mount->shared->failure, is_named ? path : package, error);
}

const struct mount *package_holding(const struct root *root, const struct found *found)
{
    return found->mount || !is_inside(root, found->file.path) ? found->mount : root->package;
}

int find_package(const struct root *root, const char *path, struct found *found,
                 const struct mount **package)
{
    int failure = root_find_real_folder(root, path, found);
    *package = failure ? NULL : package_holding(root, found);
    return failure;
}

const struct mount *package_with(const struct root *root, const char *path)
{
    struct found found;
    const struct mount *package;
    find_package(root, path, &found, &package);
    return package;
}

/* The file may be that of a dependency, which is unpacked into the same prefix. */
const char *with_real_prefix(const struct root *root, struct arena *arena, const char *file,
                             const char *path)
{
    struct found found;
    if (*path != '/' || !root->mounts || !root->mounts->all.count ||
        root_find_real(root, file, &found) || !found.mount)
        return NULL;
    list_each (mount, root->mounts->all) {
        const struct package *package = package_at(*mount);
        const char *placeholder =
            package && package_device(package) == found.file.status.id.words[0]
                ? map_get(&package->declared.placeholders, found.file.fs_path)
                : NULL;
        size_t length = placeholder ? common_start(path, placeholder) : 0;
        /* The kernel's limit may have cut the path of a script's interpreter. */
        if (placeholder && (!placeholder[length] || (!path[length] && length > NAME_MAX / 2)))
            return arena_join(arena, found.mount->public.path, "", path + length);
    }
    return NULL;
}

text_list root_names(const struct root *root, struct arena *arena, const char *folder,
                     const char *glob)
{
    struct found found;
    if (root_find(root, *folder ? folder : ".", &found))
        return (text_list){0};
    return file_names(&found.file, arena, glob);
}

text_list root_glob(const struct root *root, struct arena *arena, const char *top, const char *glob)
{
    enum {
        MOST_MATCHES = 1024
    };
    text_list parts = split_text(arena, strlen(glob) > NAME_MAX ? NULL : glob, "/", false),
              paths = {0};
    if (parts.count || !glob[strspn(glob, "/")])
        list_add(arena, &paths, top);
    list_each (part, parts) {
        text_list folders = paths;
        paths = (text_list){0};
        list_each (folder, folders) {
            text_list names = {part, .count = 1};
            if (strpbrk(*part, "*?[\\"))
                names = root_names(root, arena, **folder ? *folder : "/", *part);
            list_each (name, names)
                if (paths.count < MOST_MATCHES)
                    list_add(arena, &paths, arena_join(arena, *folder, "/", *name));
        }
    }
    return paths;
}

static int open_root_fs(struct root *root, struct arena *arena, const struct found *top)
{
    if (!top->mount)
        return open_folder_fs(arena, top->file.path, &root->fs);
    root->fs = part_of_package(package_at(top->mount), arena, top->file.fs_path);
    root->package = same_text(top->file.fs_path, ".") ? top->mount : NULL;
    return root->fs ? 0 : ENOMEM;
}

bool root_open(struct root *root, struct arena *arena, const char *folder,
               const struct package_options *options, struct eltool_error *error)
{
    struct found found;
    *root = no_root;
    root->mounts = open_mounts(options);
    if (!root->mounts || root->mounts->arena.exhausted)
        return fail_memory(error, folder);
    if (!folder)
        return true;
    int failure = root_find_real_folder(root, folder, &found);
    if (failure)
        return fail_to_find(error, folder, failure, &found);
    if (!S_ISDIR(found.file.status.mode))
        return fail(error, ELTOOL_INVALID, folder,
                    "a root must be a folder, a package or an image");
    if (same_text(found.file.path, "/"))
        return true;
    failure = open_root_fs(root, arena, &found);
    if (failure)
        return fail_system(error, folder, failure);
    root->path = arena_text(arena, found.file.path);
    root->length = strlen(root->path);
    return arena_held(arena, folder, error);
}

void root_close(const struct root *root)
{
    if (root->fs && root->fs->close)
        root->fs->close(root->fs);
    close_mounts(root->mounts);
}

const struct image_settings *image_of_root(const struct root *root)
{
    bool is_image = root->package && root->package->public.kind == ELTOOL_PACKAGE_IMAGE;
    return is_image ? &package_at(root->package)->image : NULL;
}
