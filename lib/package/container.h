/* The archive or compression that a file starts with. Package formats are built on containers. */
#ifndef PACKAGE_CONTAINER_H
#define PACKAGE_CONTAINER_H

#include "base/span.h"

enum {
    CONTAINER_MARK_SIZE = 512 /* bytes that are enough to tell the container */
};

enum container {
    CONTAINER_NONE,
    CONTAINER_TAR,
    CONTAINER_CPIO,
    CONTAINER_ZIP,
    CONTAINER_DEB,
    /* The containers below hold a tar or a cpio. */
    CONTAINER_RPM,
    CONTAINER_GZIP,
    CONTAINER_COMPRESSED /* any other compression */
};

enum container container_of(struct span start);

#endif
