/* The bytes of a package, or of an inner archive, as they lie on the disk. */
#ifndef PACKAGE_SOURCE_H
#define PACKAGE_SOURCE_H

#include "fs/file.h"
#include "package/container.h"
#include "package/reading.h"

enum {
    BLOCK_SIZE = 256 * 1024
};

struct source {
    struct reading *reading;
    struct extent extent;
    uint64_t position;
    unsigned char *block;
};

/* NULL if the reading has been given up. */
struct source *new_source(struct reading *reading, struct arena *arena, struct extent extent);
/* As extent_read, but a failure or a file that has become shorter gives the reading up. */
ssize_t read_extent(struct reading *reading, struct extent extent, void *bytes, size_t size,
                    uint64_t position);
/* Fills the source's block. Gives 0 at the end, and -1 if the reading has been given up. */
ssize_t read_source(struct source *source);
bool open_on_source(struct archive *archive, struct source *source);

/* NULL if the reading has been given up. */
struct archive *new_archive(struct reading *reading);
/* Gives the reading up, for libarchive's reason. */
bool archive_failed(struct reading *reading, struct archive *archive);

#endif
