#include "fs/file.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

struct file keep_file(struct arena *arena, const struct file *file)
{
    struct file kept = *file;
    kept.path = arena_text(arena, file->path);
    kept.fs_path = file->fs_path == file->path ? kept.path : arena_text(arena, file->fs_path);
    return kept;
}

static const char *special_kind(mode_t mode)
{
    if (S_ISDIR(mode))
        return "a folder";
    if (S_ISFIFO(mode))
        return "a pipe (FIFO)";
    return S_ISSOCK(mode) ? "a socket" : "a device";
}

bool file_open(const struct file *file, struct extent *extent, struct eltool_error *error)
{
    if (!S_ISREG(file->status.mode))
        return fail(error, ELTOOL_WRONG_KIND, file->path, "is %s, not a regular file",
                    special_kind(file->status.mode));
    int failure = file->fs->open(file->fs, file->fs_path, extent);
    if (failure)
        return fail_system(error, file->path, failure);
    extent->size = MIN(extent->size, file->status.size);
    return true;
}

void file_close(struct extent extent)
{
    if (!extent.is_borrowed)
        close(extent.descriptor);
}

struct extent extent_from(struct extent extent, uint64_t position)
{
    position = MIN(position, extent.size);
    return (struct extent){extent.descriptor, true, extent.offset + position,
                           extent.size - position};
}

ssize_t extent_read(struct extent extent, void *bytes, size_t size, uint64_t position)
{
    if (position >= extent.size)
        return 0;
    return pread(extent.descriptor, bytes, MIN(size, extent.size - position),
                 (off_t)(extent.offset + position));
}

struct span file_start(const struct file *file, unsigned char *bytes, size_t size)
{
    struct eltool_error ignored;
    struct extent extent;
    if (!file_open(file, &extent, &ignored))
        return (struct span){bytes, 0};
    ssize_t got = extent_read(extent, bytes, size, 0);
    file_close(extent);
    return (struct span){bytes, got < 0 ? 0 : (size_t)got};
}

static bool fail_changed(const struct file *file, struct eltool_error *error)
{
    return fail(error, ELTOOL_SYSTEM, file->path, "changed while it was being read; try again");
}

static bool same_contents(const struct file_status *a, const struct file_status *b)
{
    return a->size == b->size && a->modified == b->modified;
}

bool file_open_whole(const struct file *file, struct extent *extent, struct eltool_error *error)
{
    struct file_status now;
    int failure = file->fs->look_up(file->fs, file->fs_path, &now);
    if (failure)
        return fail_system(error, file->path, failure);
    if (!same_file(now.id, file->status.id) || !same_contents(&now, &file->status))
        return fail_changed(file, error);
    if (!file_open(file, extent, error))
        return false;
    if (extent->size == file->status.size)
        return true;
    file_close(*extent);
    return fail(error, ELTOOL_UNSUPPORTED, file->path,
                "is not among the members that are kept of a package; unpack it");
}

int file_reopen(const struct file *file, struct eltool_error *error)
{
    struct extent extent;
    if (!file_open_whole(file, &extent, error))
        return -1;
    if (!extent.is_borrowed)
        return extent.descriptor;
    (void)fail(error, ELTOOL_UNSUPPORTED, file->path, "cannot be run from a package; unpack it");
    return -1;
}

bool file_is_intact(const struct file *file, struct eltool_error *error)
{
    struct file_status now;
    if (file->fs->look_up(file->fs, file->fs_path, &now) || !same_file(now.id, file->status.id))
        return true;
    return same_contents(&now, &file->status) || fail_changed(file, error);
}

bool file_read_all(const struct file *file, unsigned char *bytes, struct eltool_error *error)
{
    struct extent extent;
    if (!file_open_whole(file, &extent, error))
        return false;
    ssize_t got = extent_read(extent, bytes, file->status.size, 0);
    int failure = errno;
    file_close(extent);
    if (got < 0)
        return fail_system(error, file->path, failure);
    return (uint64_t)got == file->status.size || fail_changed(file, error);
}

static size_t size_with_zeros(size_t size)
{
    size_t page = (size_t)getpagesize();
    return round_up(size, page) + page;
}

/* In a package only the ELF files start at a page. */
static bool fill_mapping(void *start, struct extent extent)
{
    if (extent.offset % (uint64_t)getpagesize())
        return mprotect(start, extent.size, PROT_READ | PROT_WRITE) == 0 &&
               extent_read(extent, start, extent.size, 0) >= 0;
    return mmap(start, extent.size, PROT_READ, MAP_PRIVATE | MAP_FIXED, extent.descriptor,
                (off_t)extent.offset) != MAP_FAILED;
}

static int map_before_zeros(struct extent extent, struct span *image)
{
    size_t size = extent.size;
    void *start = mmap(NULL, size_with_zeros(size), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return errno;
    if (size && !fill_mapping(start, extent)) {
        int failure = errno;
        munmap(start, size_with_zeros(size));
        return failure;
    }
    *image = (struct span){start, size};
    return 0;
}

bool file_map(const struct file *file, struct span *image, struct eltool_error *error)
{
    *image = (struct span){0};
    if (file->status.size > SIZE_MAX / 2)
        return fail_system(error, file->path, EFBIG);
    struct extent extent;
    if (!file_open_whole(file, &extent, error))
        return false;
    int failure = map_before_zeros(extent, image);
    file_close(extent);
    return !failure || fail_system(error, file->path, failure);
}

void file_unmap(struct span image)
{
    if (image.data)
        munmap((void *)image.data, size_with_zeros(image.size));
}

static int compare_entries(const void *left, const void *right)
{
    const struct folder_entry *a = left, *b = right;
    return strcmp(a->name, b->name);
}

int file_list(const struct file *folder, struct arena *arena, entry_list *entries)
{
    *entries = (entry_list){0};
    int failure = folder->fs->list(folder->fs, folder->fs_path, arena, entries);
    arena->exhausted |= failure == ENOMEM;
    list_sort(*entries, compare_entries);
    return arena->exhausted ? ENOMEM : failure;
}

text_list file_names(const struct file *folder, struct arena *arena, const char *glob)
{
    struct arena scratch = {0};
    entry_list entries = {0};
    text_list names = {0};
    int failure = folder->fs->list(folder->fs, folder->fs_path, &scratch, &entries);
    arena->exhausted |= scratch.exhausted || failure == ENOMEM;
    list_each (entry, entries)
        if (fnmatch(glob, entry->name, FNM_PERIOD) == 0)
            list_add(arena, &names, arena_text(arena, entry->name));
    arena_release(&scratch);
    sort_texts(names);
    return names;
}
