#include "fs/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/text.h"

struct folder_fs {
    struct fs fs; /* first, so that each converts to the other */
    int descriptor;
};

static int descriptor_of(const struct fs *fs)
{
    return ((const struct folder_fs *)fs)->descriptor;
}

static int look_up(const struct fs *fs, const char *path, struct file_status *status)
{
    struct stat found;
    if (fstatat(descriptor_of(fs), path, &found, 0) != 0)
        return errno;
    *status = (struct file_status){.id = {{found.st_dev, found.st_ino}},
                                   .mode = found.st_mode,
                                   .owner = found.st_uid,
                                   .group = found.st_gid,
                                   .size = (uint64_t)found.st_size,
                                   .modified = (uint64_t)found.st_mtim.tv_sec * 1000000000 +
                                               (uint64_t)found.st_mtim.tv_nsec};
    return 0;
}

static int read_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    ssize_t length = readlinkat(descriptor_of(fs), path, text, PATH_MAX - 1);
    if (length <= 0)
        return length ? errno : ENOENT;
    text[length] = '\0';
    return 0;
}

static bool is_in_procfs(const char *path)
{
    char parent[PATH_MAX] = ".";
    struct statfs kind;
    size_t length = (size_t)(base_name(path) - path);
    if (length && length < sizeof parent)
        *(char *)mempcpy(parent, path, length) = '\0';
    return statfs(parent, &kind) == 0 && kind.f_type == PROC_SUPER_MAGIC;
}

#ifndef STATX_MNT_ID
#define STATX_MNT_ID 0x1000U
#endif

/* Before Linux 5.8, the headers have no name for the field and the kernel leaves it 0. */
static uint64_t mount_of(const struct statx *status)
{
    uint64_t mount;
    memcpy(&mount, (const char *)status + offsetof(struct statx, stx_dev_minor) + sizeof(uint32_t),
           sizeof mount);
    return mount;
}

/* Two mount namespaces can have one folder for their root, and other things mounted in it. */
static bool is_same_place(const char *a, const char *b)
{
    struct statx first, second;
    unsigned wanted = STATX_INO | STATX_MNT_ID;
    if (statx(AT_FDCWD, a, 0, wanted, &first) != 0 || statx(AT_FDCWD, b, 0, wanted, &second) != 0)
        return false;
    return mount_of(&first) == mount_of(&second) && first.stx_ino == second.stx_ino &&
           first.stx_dev_major == second.stx_dev_major &&
           first.stx_dev_minor == second.stx_dev_minor;
}

/* The kernel follows links such as /proc/PID/root without reading their text. */
static int read_machine_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    int failure = read_link(fs, path, text);
    if (!failure && *text == '/' && is_in_procfs(path) && !is_same_place(path, text))
        return EXDEV;
    return failure;
}

static int read_link_from_top(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    char whole[PATH_MAX + 1];
    snprintf(whole, sizeof whole, "/%s", path);
    return read_machine_link(fs, whole, text);
}

static struct folder_entry entry_of(DIR *folder, const struct dirent *found, struct arena *arena)
{
    struct folder_entry entry = {arena_text(arena, found->d_name), DTTOIF((mode_t)found->d_type),
                                 0};
    struct stat status;
    if (found->d_type != DT_UNKNOWN)
        return entry;
    if (fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        entry.type = status.st_mode & S_IFMT;
    else
        entry.failure = errno;
    return entry;
}

static int read_entries(DIR *folder, struct arena *arena, entry_list *entries)
{
    for (;;) {
        errno = 0;
        const struct dirent *found = readdir(folder);
        if (!found)
            return errno;
        if (!same_text(found->d_name, ".") && !same_text(found->d_name, ".."))
            list_add(arena, entries, entry_of(folder, found, arena));
    }
}

/* A running system's root has /proc and /sys, with no programs and many unreadable files. */
static bool shows_the_kernel(int descriptor)
{
    struct statfs kind;
    return fstatfs(descriptor, &kind) == 0 &&
           (kind.f_type == PROC_SUPER_MAGIC || kind.f_type == SYSFS_MAGIC);
}

static int list(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries)
{
    int descriptor = openat(descriptor_of(fs), path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return ENOMEM;
    }
    int failure = shows_the_kernel(descriptor) ? ENOTSUP : read_entries(folder, arena, entries);
    closedir(folder);
    return failure;
}

/* A pipe or a terminal may have taken the file's place since it was looked up. */
static int open_for_reading(const struct fs *fs, const char *path, struct extent *extent)
{
    int descriptor = openat(descriptor_of(fs), path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    *extent = (struct extent){descriptor, .size = UINT64_MAX};
    return descriptor < 0 ? errno : 0;
}

static bool has_capabilities(const struct fs *fs, const char *path)
{
    struct extent extent;
    if (open_for_reading(fs, path, &extent))
        return false;
    bool has_any = fgetxattr(extent.descriptor, CAPABILITY_ATTRIBUTE, NULL, 0) > 0;
    close(extent.descriptor);
    return has_any;
}

static void close_folder(const struct fs *fs)
{
    close(descriptor_of(fs));
}

static const struct folder_fs machine = {
    {look_up, read_machine_link, list, open_for_reading, has_capabilities, NULL}, AT_FDCWD};

const struct fs *const machine_fs = &machine.fs;

int open_folder_fs(struct arena *arena, const char *path, const struct fs **fs)
{
    struct folder_fs *folder = arena_new(arena, struct folder_fs, 1);
    if (!folder)
        return ENOMEM;
    folder->fs = (struct fs){look_up,
                             same_text(path, "/") ? read_link_from_top : read_link,
                             list,
                             open_for_reading,
                             has_capabilities,
                             close_folder};
    folder->descriptor = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return errno;
    *fs = &folder->fs;
    return 0;
}
