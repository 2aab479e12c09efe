/* Telling a package by its first bytes. */
#ifndef PACKAGE_FORMAT_H
#define PACKAGE_FORMAT_H

#include "base/span.h"

enum {
    FORMAT_MARK_SIZE = 512 /* bytes that are enough to tell */
};

enum format {
    FORMAT_NONE,
    FORMAT_TAR,
    FORMAT_CPIO,
    FORMAT_ZIP,
    FORMAT_DEB,
    /* These hold a tar or a cpio. */
    FORMAT_RPM,
    FORMAT_GZIP,
    FORMAT_COMPRESSED /* otherwise */
};

enum format package_format(struct span start);

#endif
