/* Undoing the compression of a stream, on a thread of its own. */
#ifndef PACKAGE_DECOMPRESSION_H
#define PACKAGE_DECOMPRESSION_H

#include "package/source.h"

/* NULL if the reading has been given up. */
struct decompression *start_decompression(struct source *source, enum format format,
                                          struct arena *arena);
bool open_on_decompression(struct archive *archive, struct decompression *decompression);
/* Reads on to the end, which is where the checksums are. */
void finish_decompression(struct decompression *decompression);

#endif
