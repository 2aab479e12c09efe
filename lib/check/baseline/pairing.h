/* Which file of a baseline a file that is checked takes the place of. */
#ifndef CHECK_BASELINE_PAIRING_H
#define CHECK_BASELINE_PAIRING_H

#include "base/map.h"

struct old_file;

/*
 * Both keys are pieces of a path. They start at the file's name or at any slash before it, so
 * a/b/libx.so.1 is found under libx, /libx and /b/libx.
 */
struct pairing {
    struct map by_stem; /* to the files that have the stem, a file for each name */
    struct map by_name; /* to the file */
};

/* 6 for libfoo.so.1.2. */
size_t stem_length(const char *name);
/* The slashes in the longest ending that the folders of the two paths have in common. */
uint64_t shared_folders(const char *a, const char *b);

struct pairing index_old_files(struct arena *arena, struct old_file *const *files, size_t count);
/* Of the files with the same stem, that most alike in its folders and then in its name, or NULL. */
struct old_file *find_predecessor(const struct pairing *pairing, const char *path);

#endif
