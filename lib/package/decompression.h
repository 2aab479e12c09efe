/* Undoing the compression of a stream, on a thread of its own. */
#ifndef PACKAGE_DECOMPRESSION_H
#define PACKAGE_DECOMPRESSION_H

#include "package/source.h"

/* `pads` fills up the last block of a tar. NULL if the reading has been given up. */
struct decompression *start_decompression(struct source *source, enum container container,
                                          bool pads, struct arena *arena);
bool open_on_decompression(struct archive *archive, struct decompression *decompression);
/* libarchive holds all of a header in memory, whatever size the header claims. */
void expect_header(struct decompression *decompression, bool is_next);
/* Reads on to the end, which is where the checksums are, and gives the size without padding. */
uint64_t finish_decompression(struct decompression *decompression);

/* NULL if ISA-L is not installed. */
struct gzip *new_gzip(struct source *source, struct arena *arena);
/* Gives 0 at the end, and -1 if the reading has been given up. */
ssize_t read_gzip(struct gzip *gzip, unsigned char *block);

#endif
