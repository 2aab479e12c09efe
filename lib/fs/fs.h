/*
 * A file system: all that the library asks of whatever holds the files.
 *
 * The operations take a path of the file system and give 0 or an errno value. They need not follow
 * links, for path/root.c has done that. Only this machine's file system, the kernel's, does so too.
 */
#ifndef FS_FS_H
#define FS_FS_H

#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/arena.h"

/* The same for two paths exactly if they lead to one file. The words mean nothing alone. */
struct file_id {
    uint64_t words[2];
};

static inline bool same_file(struct file_id a, struct file_id b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

struct file_status {
    struct file_id id;
    mode_t mode;
    uid_t owner;
    gid_t group;
    uint64_t size;
    uint64_t modified; /* only ever compared with another such value */
};

#define CAPABILITY_ATTRIBUTE "security.capability"

struct folder_entry {
    const char *name;
    mode_t type; /* S_IFREG and its kin */
    int failure; /* why the type is not known */
};

typedef LIST(struct folder_entry) entry_list;

/* Where the bytes of a file are. A package keeps only the start of a member that nothing reads. */
struct extent {
    int descriptor;
    bool is_borrowed; /* so the descriptor is not closed */
    uint64_t offset, size;
};

struct fs {
    int (*look_up)(const struct fs *fs, const char *path, struct file_status *status);
    /*
     * EINVAL if the path is no link. EXDEV if the link does not lead where its text says, as when
     * that is a path in another mount namespace.
     */
    int (*read_link)(const struct fs *fs, const char *path, char text[PATH_MAX]);
    /* In any order, and without `.` and `..`. ENOTSUP for the kernel's own, such as /proc. */
    int (*list)(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries);
    /* For reading a regular file. */
    int (*open)(const struct fs *fs, const char *path, struct extent *extent);
    /* Whether a program gains capabilities when it is run. */
    bool (*has_capabilities)(const struct fs *fs, const char *path);
    void (*close)(const struct fs *fs);
};

#endif
