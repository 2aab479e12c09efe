/* Laying a folder or a package over a root, with each file where a package manager would put it. */
#include "path/root.h"

#include "fs/folder.h"
#include "fs/overlay.h"

/* A folder of the source, and the root's own path for it, which has no links. */
struct move {
    struct file source;
    const char *destination;
};

struct installing {
    struct root *root;
    struct arena *arena;
    LIST(struct move) moves;
};

bool start_overlay(struct root *root, struct arena *arena, struct eltool_error *error)
{
    if (root->overlay)
        return true;
    int failure = root->fs ? 0 : open_folder_fs(arena, "/", &root->fs);
    if (failure)
        return fail_system(error, "/", failure);
    if (!(root->overlay = new_overlay(arena, root->fs)))
        return fail_memory(error, NULL);
    root->fs = &root->overlay->fs;
    return true;
}

/* The root's own path for the folder that a path leads to, or NULL. */
static const char *existing_folder(const struct installing *installation, const char *path)
{
    const struct root *root = installation->root;
    struct found found;
    const char *outer = arena_join(installation->arena, root->path, "/", path);
    if (root_find(root, outer, &found) || !S_ISDIR(found.file.status.mode) || found.mount)
        return NULL;
    return arena_text(installation->arena, found.file.fs_path);
}

static bool is_real_folder(const struct fs *fs, const char *path)
{
    char text[PATH_MAX];
    struct file_status status;
    return fs->read_link(fs, path, text) == EINVAL && !fs->look_up(fs, path, &status) &&
           S_ISDIR(status.mode);
}

/* As with dpkg, /lib stays a link to /usr/lib, and a folder stays although a link comes for it. */
static void install_entry(struct installing *installation, struct move move,
                          const struct folder_entry *entry)
{
    struct arena *arena = installation->arena;
    struct overlay *overlay = installation->root->overlay;
    const char *path = arena_join(arena, move.destination, "/", entry->name);
    struct file source = {.fs = move.source.fs,
                          .fs_path = arena_join(arena, move.source.fs_path, "/", entry->name),
                          .status.mode = entry->type};
    const char *folder = S_ISDIR(entry->type) ? existing_folder(installation, path) : NULL;
    if (S_ISDIR(entry->type))
        list_add(arena, &installation->moves, (struct move){source, folder ? folder : path});
    if (!folder && !(S_ISLNK(entry->type) && is_real_folder(&overlay->fs, path)))
        lay_over(overlay, path, (struct upper_file){.source = source});
}

static bool install_folder(struct installing *installation, struct move move, const char *name,
                           struct eltool_error *error)
{
    struct arena scratch = {0};
    entry_list entries;
    int failure = file_list(&move.source, &scratch, &entries);
    list_each (entry, entries)
        install_entry(installation, move, entry);
    arena_release(&scratch);
    return !failure ||
           fail(error, ELTOOL_SYSTEM, name, "%s: %s", move.source.fs_path, strerror(failure));
}

bool install_over(struct root *root, struct arena *arena, const char *path,
                  struct eltool_error *error)
{
    struct installing installation = {root, .arena = arena};
    struct found found;
    /* The new files must not be read through the overlay, which is about to change. */
    struct root beneath = *root;
    beneath.fs = root->length ? root->overlay->lower : NULL;
    int failure = root_find_real_folder(&beneath, path, &found);
    if (failure)
        return fail_to_find(error, path, failure, &found);
    if (!S_ISDIR(found.file.status.mode))
        return fail(error, ELTOOL_INVALID, path, "an overlay must be a folder or a package");
    list_add(arena, &installation.moves, (struct move){keep_file(arena, &found.file), "."});
    for (size_t i = 0; i < installation.moves.count; i++)
        if (!install_folder(&installation, installation.moves.items[i], path, error))
            return false;
    if (found.mount && same_text(found.file.fs_path, "."))
        found.mount->is_installed = true;
    return arena_held(arena, path, error);
}

/* A link to a folder, such as /lib, is among the files of many packages. */
void remove_from(struct root *root, struct arena *arena, const char *path, const struct fs *source)
{
    struct arena scratch = {0};
    struct installing installation = {root, .arena = &scratch};
    const char *name = base_name(path);
    const char *folder =
        existing_folder(&installation, arena_copy(&scratch, path, (size_t)(name - path)));
    const char *own_path = folder ? arena_join(&scratch, folder, "/", name) : NULL;
    const struct upper_file *upper = own_path ? upper_file_at(root->overlay, own_path) : NULL;
    bool is_from_source = upper ? source && upper->source.fs == source : !source;
    if (folder && is_from_source && !existing_folder(&installation, path))
        lay_over(root->overlay, own_path, (struct upper_file){.is_removed = true});
    arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

bool is_added_to_root(const struct root *root, const char *path)
{
    struct found found;
    if (root_find(root, path, &found))
        return false;
    return found.mount || (root->overlay && found.file.fs == root->fs &&
                           upper_file_at(root->overlay, found.file.fs_path));
}
