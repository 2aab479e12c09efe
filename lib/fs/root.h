/*
 * From a path to a file: the one place where links are followed.
 *
 * Every path in the library is one of this machine's, so the target's /lib is ROOT/lib. What lies
 * under ROOT is read through the root's own file system, and its links are followed the way that
 * the target's kernel would.
 */
#ifndef FS_ROOT_H
#define FS_ROOT_H

#include "fs/file.h"

struct root {
    const char *path; /* absolute and without links; empty for this machine's own */
    size_t length;
    const struct fs *fs;
};

extern const struct root no_root;

/* The folder may be NULL. */
bool root_open(struct root *root, struct arena *arena, const char *folder,
               struct eltool_error *error);
void root_close(const struct root *root);

/* The target's name for a path of this machine, which is the same if it lies outside the root. */
const char *root_strip(const struct root *root, const char *path);
/* This machine's name for a path of the target. */
const char *root_join(const struct root *root, struct arena *arena, const char *path);

/* The paths of the file point to the one that was asked for, or into the buffer. */
struct found {
    struct file file;
    uint64_t steps; /* the names that were followed, for links can make a short path long */
    char buffer[PATH_MAX];
};

/* These give 0 or an errno value. The first is for a path that the loader would open. */
int root_find(const struct root *root, const char *path, struct found *found);
/* For a path that the user typed: its own `..` may leave the root, as it would in the shell. */
int root_find_typed(const struct root *root, const char *path, struct found *found);
/* The same, but even without a root the file's path is absolute and without links. */
int root_find_real(const struct root *root, const char *path, struct found *found);

/* The names in a folder that match a glob, sorted. There are none if it cannot be read. */
text_list root_names(const struct root *root, struct arena *arena, const char *folder,
                     const char *glob);

#endif
