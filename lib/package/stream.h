/* The bytes of an archive without its compression, which a thread of its own undoes. */
#ifndef PACKAGE_STREAM_H
#define PACKAGE_STREAM_H

#include "package/source.h"

struct stream {
    struct arena arena;
    struct reading *reading;
    struct extent extent;
    enum container container;
    bool has_checksum;
    struct source *source;
    struct decompression *decompression; /* NULL for an archive that is not compressed */
    /* Once the stream is closed. */
    uint64_t size;      /* without compression and padding */
    struct extent rest; /* that follows the compressed stream */
};

/* `pads` fills up the last block of a tar. The stream has to be closed, even after a failure. */
bool open_stream(struct stream *stream, struct reading *reading, struct extent extent, bool pads);
/* As pread. No position may lie more than BLOCK_SIZE before an earlier position. */
ssize_t read_from_stream(struct stream *stream, void *bytes, size_t size, uint64_t position);
/* libarchive counts its positions from the start that is given. */
bool open_on_stream(struct archive *archive, struct stream *stream, uint64_t start);
/* libarchive holds all of a header in memory, whatever size the header claims. */
void expect_header(struct stream *stream, bool is_next);
/* Reads on to the end, which is where the checksums are. */
void close_stream(struct stream *stream);

/* frames.c. The compression is a name_of_container. */
struct extent without_rest(struct extent extent, const char *compression);

/* ---- gzip.c ---- */

/* NULL if the reading has been given up. */
struct gzip *open_gzip(struct source *source, struct arena *arena);
/* Gives 0 at the end, and -1 if the reading has been given up. */
ssize_t read_gzip(struct gzip *gzip, unsigned char *bytes, size_t size);
/* Gives what follows the last gzip stream. */
struct extent close_gzip(struct gzip *gzip);

#endif
