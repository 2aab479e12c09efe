#include "fs/file.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/mman.h>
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

int file_open(const struct file *file, struct eltool_error *error)
{
    if (!S_ISREG(file->status.mode)) {
        (void)fail(error, ELTOOL_WRONG_KIND, file->path, "is %s, not a regular file",
                   special_kind(file->status.mode));
        return -1;
    }
    int descriptor = -1;
    int failure = file->fs->open(file->fs, file->fs_path, &descriptor);
    if (failure)
        set_system_error(error, file->path, failure);
    return descriptor;
}

static bool fail_changed(const struct file *file, struct eltool_error *error)
{
    return fail(error, ELTOOL_SYSTEM, file->path, "changed while it was being read; try again");
}

static bool same_contents(const struct file_status *a, const struct file_status *b)
{
    return a->size == b->size && a->modified == b->modified;
}

int file_reopen(const struct file *file, struct eltool_error *error)
{
    struct file_status now;
    int failure = file->fs->look_up(file->fs, file->fs_path, &now);
    if (failure)
        set_system_error(error, file->path, failure);
    else if (!same_file(now.id, file->status.id) || !same_contents(&now, &file->status))
        fail_changed(file, error);
    else
        return file_open(file, error);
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
    int descriptor = file_reopen(file, error);
    if (descriptor < 0)
        return false;
    ssize_t got = pread(descriptor, bytes, file->status.size, 0);
    int failure = errno;
    close(descriptor);
    if (got < 0)
        return fail_system(error, file->path, failure);
    return (uint64_t)got == file->status.size || fail_changed(file, error);
}

static size_t size_with_zeros(size_t size)
{
    size_t page = (size_t)getpagesize();
    return round_up(size, page) + page;
}

static int map_before_zeros(int descriptor, size_t size, struct span *image)
{
    void *start = mmap(NULL, size_with_zeros(size), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return errno;
    if (size &&
        mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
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
    int descriptor = file_reopen(file, error);
    if (descriptor < 0)
        return false;
    int failure = map_before_zeros(descriptor, file->status.size, image);
    close(descriptor);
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
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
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
