#include "fs/overlay.h"

#include <bsd/string.h>
#include <errno.h>

static const struct overlay *overlay_of(const struct fs *fs)
{
    return (const struct overlay *)fs;
}

/* A walk from the top puts ./ before each path. */
static const struct upper_file *upper_at(const struct fs *fs, const char *path)
{
    return map_get(&overlay_of(fs)->files, without_dot(path));
}

static bool is_removed(const struct fs *fs, const char *path)
{
    const struct upper_file *upper = upper_at(fs, path);
    return upper && upper->is_removed;
}

static struct file source_of(const struct fs *fs, const char *path)
{
    const struct upper_file *upper = upper_at(fs, path);
    if (upper && upper->source.fs)
        return upper->source;
    return (struct file){.fs = overlay_of(fs)->lower, .fs_path = path};
}

static int look_up(const struct fs *fs, const char *path, struct file_status *status)
{
    struct file source = source_of(fs, path);
    return is_removed(fs, path) ? ENOENT : source.fs->look_up(source.fs, source.fs_path, status);
}

static int read_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    const struct upper_file *upper = upper_at(fs, path);
    if (upper && upper->link)
        return strlcpy(text, upper->link, PATH_MAX) ? 0 : ENOENT;
    struct file source = source_of(fs, path);
    return is_removed(fs, path) ? ENOENT : source.fs->read_link(source.fs, source.fs_path, text);
}

static int list(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries)
{
    const struct overlay *overlay = overlay_of(fs);
    entry_list lower = {0}, upper = upper_entries(overlay, path);
    int failure =
        upper_at(fs, path) ? 0 : overlay->lower->list(overlay->lower, path, arena, &lower);
    list_each (entry, lower)
        if (!upper.count || !upper_at(fs, arena_join(arena, path, "/", entry->name)))
            list_add(arena, entries, *entry);
    list_each (entry, upper) {
        const struct upper_file *file = upper_at(fs, arena_join(arena, path, "/", entry->name));
        if (file && !file->is_removed)
            list_add(arena, entries,
                     (struct folder_entry){entry->name, .type = file->source.status.mode & S_IFMT});
    }
    return failure;
}

static int open_source(const struct fs *fs, const char *path, struct extent *extent)
{
    struct file source = source_of(fs, path);
    return source.fs->open(source.fs, source.fs_path, extent);
}

static bool has_capabilities(const struct fs *fs, const char *path)
{
    struct file source = source_of(fs, path);
    return source.fs->has_capabilities(source.fs, source.fs_path);
}

static void close_lower(const struct fs *fs)
{
    const struct fs *lower = overlay_of(fs)->lower;
    if (lower->close)
        lower->close(lower);
}

struct overlay *new_overlay(struct arena *arena, const struct fs *lower)
{
    struct overlay *overlay = arena_new(arena, struct overlay, 1);
    if (overlay)
        *overlay =
            (struct overlay){{look_up, read_link, list, open_source, has_capabilities, close_lower},
                             arena,
                             .lower = lower};
    return overlay;
}

static void add_to_listing(struct overlay *overlay, const char *path)
{
    struct arena *arena = overlay->arena;
    const char *name = base_name(path);
    const char *folder = name == path ? "." : path;
    size_t length = name == path ? 1 : (size_t)(name - 1 - path);
    entry_list *listing = map_record(arena, &overlay->listings, folder, length, entry_list);
    if (listing)
        list_add(arena, listing, (struct folder_entry){.name = name});
}

void lay_over(struct overlay *overlay, const char *path, struct upper_file file)
{
    struct upper_file *upper = map_get(&overlay->files, without_dot(path));
    if (!upper && (upper = arena_new(overlay->arena, struct upper_file, 1))) {
        path = arena_text(overlay->arena, without_dot(path));
        map_add(overlay->arena, &overlay->files, path, upper);
        add_to_listing(overlay, path);
    }
    if (upper)
        *upper = file;
}

entry_list upper_entries(const struct overlay *overlay, const char *folder)
{
    const entry_list *listing = map_get(&overlay->listings, without_dot(folder));
    return listing ? *listing : (entry_list){0};
}

const struct upper_file *upper_file_at(const struct overlay *overlay, const char *path)
{
    return upper_at(&overlay->fs, path);
}
