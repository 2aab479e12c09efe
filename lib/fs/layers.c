/* Folders that are read as one. The first that has a path answers for it. */
#include <errno.h>
#include <stdio.h>

#include "fs/overlay.h"

struct layers {
    struct fs fs; /* first, so that each converts to the other */
    folder_stack folders;
};

/* A path that no folder has is left to the first, which then fails. */
static const struct fs *holder_of(const struct fs *fs, const char *path, char joined[PATH_MAX])
{
    char text[PATH_MAX];
    folder_stack folders = ((const struct layers *)fs)->folders;
    list_each (folder, folders) {
        snprintf(joined, PATH_MAX, "%s/%s", folder->fs_path, path);
        int failure = folder->fs->read_link(folder->fs, joined, text);
        if (failure != ENOENT && failure != ENOTDIR)
            return folder->fs;
    }
    snprintf(joined, PATH_MAX, "%s/%s", folders.items[0].fs_path, path);
    return folders.items[0].fs;
}

static int look_up(const struct fs *fs, const char *path, struct file_status *status)
{
    char joined[PATH_MAX];
    const struct fs *holder = holder_of(fs, path, joined);
    return holder->look_up(holder, joined, status);
}

static int read_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    char joined[PATH_MAX];
    const struct fs *holder = holder_of(fs, path, joined);
    return holder->read_link(holder, joined, text);
}

static int open_file(const struct fs *fs, const char *path, struct extent *extent)
{
    char joined[PATH_MAX];
    const struct fs *holder = holder_of(fs, path, joined);
    return holder->open(holder, joined, extent);
}

static bool has_capabilities(const struct fs *fs, const char *path)
{
    char joined[PATH_MAX];
    const struct fs *holder = holder_of(fs, path, joined);
    return holder->has_capabilities(holder, joined);
}

static int list(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries)
{
    struct map seen = {0};
    int failure = ENOENT;
    list_each (folder, ((const struct layers *)fs)->folders) {
        entry_list own = {0};
        if (!folder->fs->list(folder->fs, arena_join(arena, folder->fs_path, "/", path), arena,
                              &own))
            failure = 0;
        list_each (entry, own)
            if (map_add(arena, &seen, entry->name, entry))
                list_add(arena, entries, *entry);
    }
    return failure;
}

const struct fs *new_layers(struct arena *arena, folder_stack folders)
{
    struct layers *layers = folders.count ? arena_new(arena, struct layers, 1) : NULL;
    if (!layers)
        return NULL;
    *layers =
        (struct layers){{look_up, read_link, list, open_file, has_capabilities, NULL}, folders};
    return &layers->fs;
}
