/*
 * Reading a file that has been found. It may be anything, and may change at any time.
 *
 * A mapping shows what is written to the file later, so no second read of it can be trusted to
 * equal the first. Zeros follow it, so that each string in it ends whatever happens.
 */
#ifndef FS_FILE_H
#define FS_FILE_H

#include <sys/types.h>

#include "base/error.h"
#include "base/span.h"
#include "fs/fs.h"
#include "fs/kinds.h"

struct file {
    const char *path; /* for people, and for opening from this machine */
    const struct fs *fs;
    const char *fs_path;
    struct file_status status; /* when it was found */
};

/* A copy whose paths are in the arena. */
struct file keep_file(struct arena *arena, const struct file *file);

/* Only a regular file is ever opened. The extent ends where the file did when it was found. */
bool file_open(const struct file *file, struct extent *extent, struct eltool_error *error);
/* For a file that was found some time ago. Fails unless all its bytes can still be read. */
bool file_open_whole(const struct file *file, struct extent *extent, struct eltool_error *error);
void file_close(struct extent extent);
/* Empty if the position lies past the end. */
struct extent extent_from(struct extent extent, uint64_t position);
/* As pread, with a position in the extent. */
ssize_t extent_read(struct extent extent, void *bytes, size_t size, uint64_t position);
/* As many of the file's first bytes as can be read. */
struct span file_start(const struct file *file, unsigned char *bytes, size_t size);
/* For the kernel to map a file that was found some time ago, and must still be the same. Or -1. */
int file_reopen(const struct file *file, struct eltool_error *error);

/* `bytes` has room for the whole file. */
bool file_read_all(const struct file *file, unsigned char *bytes, struct eltool_error *error);
bool file_map(const struct file *file, struct span *image, struct eltool_error *error);
void file_unmap(struct span image);
/* Fails if the file has been written to. A file that replaces it does no harm to a mapping. */
bool file_is_intact(const struct file *file, struct eltool_error *error);

/* The entries of a folder, sorted by name. Gives 0 or an errno value. */
int file_list(const struct file *folder, struct arena *arena, entry_list *entries);
/* The folder's names that match a glob, sorted. An unreadable folder has none. */
text_list file_names(const struct file *folder, struct arena *arena, const char *glob);

#endif
