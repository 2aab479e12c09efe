/*
 * Paths under another root.
 *
 * Every path in the library is one of this machine's: the target's /lib is ROOT/lib. Before a
 * path is opened, root_resolve follows its links the way the target's kernel would.
 */
#ifndef BASE_ROOT_H
#define BASE_ROOT_H

#include <limits.h>

#include "base/error.h"

struct root {
    const char *path; /* absolute and without links; empty for this machine's own */
    size_t length;
    uint64_t *steps; /* counts the names that were walked, for links can make a short path long */
};

extern const struct root no_root;

bool root_open(struct root *root, struct arena *arena, const char *folder,
               struct eltool_error *error);

/* The target's name for a path of this machine, which is the same if it lies outside the root. */
const char *root_strip(const struct root *root, const char *path);
/* This machine's name for a path of the target. */
const char *root_join(const struct root *root, struct arena *arena, const char *path);

/* These return 0 or an errno value. */
int root_resolve(const struct root *root, const char *path, char resolved[PATH_MAX]);
/* For a path that the user typed: its own `..` may leave the root, as it would in the shell. */
int root_resolve_typed(const struct root *root, const char *path, char resolved[PATH_MAX]);

/* The names in a folder that match a glob, sorted. */
text_list list_folder(const struct root *root, struct arena *arena, const char *path,
                      const char *pattern);

#endif
