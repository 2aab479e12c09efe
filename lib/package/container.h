/* The archive or compression that a file starts with. Package formats are built on containers. */
#ifndef PACKAGE_CONTAINER_H
#define PACKAGE_CONTAINER_H

#include "base/span.h"
#include "fs/file.h"

enum {
    TAR_BLOCK = 512,
    CONTAINER_MARK_SIZE = 512 /* bytes that are enough to tell nearly any container */
};

enum container {
    CONTAINER_NONE,
    CONTAINER_TAR,
    CONTAINER_CPIO,
    CONTAINER_ZIP,
    CONTAINER_DEB,
    CONTAINER_RPM,
    CONTAINER_SQUASHFS,
    CONTAINER_APPIMAGE, /* a program, and then a SquashFS */
    CONTAINER_UNREAD,
    /* The containers below hold a tar or a cpio. */
    CONTAINER_GZIP,
    CONTAINER_COMPRESSED /* any other compression */
};

enum container container_of(struct span start);
enum container container_of_extent(struct extent extent);
/* Such as "a 7z archive", for CONTAINER_UNREAD. */
const char *name_of_container(struct extent extent);
/* Whether undoing the compression would show damage. */
bool has_own_checksum(struct extent extent);
/* Of the #! line that Python's zipapp and pex put before a zip, or 0. */
size_t length_of_first_line(struct span start);
/* What follows the program that an AppImage starts with. */
struct extent payload_of_appimage(struct extent appimage);

static inline bool is_compressed(enum container container)
{
    return container >= CONTAINER_GZIP;
}

#endif
