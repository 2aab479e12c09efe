/*
 * From a path to a file, one name at a time: the one place where links are followed.
 *
 * Every path in the library is one of this machine's, so the target's /lib is ROOT/lib, and a
 * member is PACKAGE/NAME. What lies under ROOT is read through the root's own file system, and its
 * links are followed the way that the target's kernel would. No link leads out of a package.
 */
#ifndef PATH_RESOLVE_H
#define PATH_RESOLVE_H

#include <errno.h>

#include "fs/file.h"
#include "path/mounts.h"

struct root {
    const char *path; /* absolute and without links; empty for this machine's own */
    size_t length;
    const struct fs *fs; /* NULL for this machine's own, unless something is laid over that */
    const struct mount *package; /* if the root is one */
    struct mounts *mounts;       /* NULL if no package is entered */
    struct overlay *overlay;
    const char *working_folder; /* of a running process, by this machine's path; or NULL */
};

static inline bool is_inside(const struct root *root, const char *path)
{
    return root->length && starts_with(path, root->path) &&
           (path[root->length] == '/' || !path[root->length]);
}

/* The file's paths point to the path that was asked for, or into the buffer. */
struct found {
    struct file file;
    struct mount *mount; /* the package that it lies in, unless that is the root */
    uint64_t steps;      /* the names that were followed, for links can make a short path long */
    char buffer[PATH_MAX];
};

enum manner {
    TYPED = 1,          /* the path's own `..` may leave a root or a package, as in the shell */
    OPENS_PACKAGES = 2, /* or else it enters only those that are open already */
    KEEPS_SPELLING = 4, /* where that leads to the same file */
    MAY_BE_NEW = 8,     /* the last name need not be there, and then there is no status */
};

/* These stand in for errno values. */
enum {
    BAD_PACKAGE = ENOPKG, /* that of the found mount cannot be read */
    TOO_DEEP_IN_PACKAGES = EMULTIHOP
};

/* Gives 0 or an errno value. */
int resolve_path(const struct root *root, const char *path, enum manner manner,
                 struct found *found);

/* What a path leads through, besides the folders that its file lies in. */
struct waypoint {
    const char *path;
    const char *link; /* the link's text; NULL for a folder that is left by `..` */
};

struct trace {
    struct arena *arena;
    LIST(struct waypoint) waypoints;
};

/* The same, with what is on the way added to the trace. */
int trace_path(const struct root *root, const char *path, enum manner manner, struct trace *trace,
               struct found *found);

#endif
