/* Reading files that may be anything: only read_text, for what the user names, opens a FIFO. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include <sys/stat.h>

#include "base/error.h"
#include "base/span.h"

struct file_id {
    uint64_t device, inode;
};

static inline struct file_id file_id_of(const struct stat *status)
{
    return (struct file_id){status->st_dev, status->st_ino};
}

static inline bool same_file(struct file_id a, struct file_id b)
{
    return a.device == b.device && a.inode == b.inode;
}

struct found_file {
    const char *path;
    struct stat status;
    int descriptor; /* -1 unless it is open */
};

/* `status` is what stat says of the path. Returns a descriptor, or -1. */
int open_regular(const char *path, const struct stat *status, struct eltool_error *error);
/* The same with one walk of the path less, for one that has been seen or trusted to be no device.
 */
int open_vouched(const char *path, int more_flags, struct stat *status);
bool ensure_open(struct found_file *file, struct eltool_error *error);
void ensure_closed(struct found_file *file);
bool map_descriptor(int descriptor, uint64_t size, const char *path, struct span *image,
                    struct eltool_error *error);
bool map_file(const char *path, const struct stat *status, struct span *image,
              struct eltool_error *error);
void unmap_file(struct span image);

/* A file of settings, which may be a pipe, as one string without a byte-order mark. */
const char *read_text(struct arena *arena, const char *path, struct eltool_error *error);

#endif
