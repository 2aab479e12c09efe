/* gzip through ISA-L, which is twice as fast as libarchive and, unlike that, tests the checksum. */
#ifndef PACKAGE_GZIP_H
#define PACKAGE_GZIP_H

#include "package/source.h"

/* NULL if ISA-L is not installed. */
struct gzip *new_gzip(struct source *source, struct arena *arena);
/* Gives 0 at the end, and -1 if the reading has been given up. */
ssize_t read_gzip(struct gzip *gzip, unsigned char *block);

#endif
