/* Writing a tar, which depends on nothing but its members. */
#ifndef PACKAGE_TAR_H
#define PACKAGE_TAR_H

#include <sys/types.h>

#include "package/libarchive.h"

struct tar {
    const char *name; /* whose ending chooses the compression */
    struct eltool_error *error;
    struct libarchive functions;
    struct archive *archive;
};

/* Root owns every member. */
struct tar_member {
    const char *name;
    mode_t mode;
    const char *link, *hard_link;
    uint64_t size;
    time_t modified;
};

bool is_tar_name(const char *name);

/* The name and the error must be set. The tar has to be released, even after a failure. */
bool start_tar(struct tar *tar, int descriptor);
bool add_tar_member(struct tar *tar, const struct tar_member *member);
bool add_tar_bytes(struct tar *tar, const void *bytes, size_t size);
bool finish_tar(struct tar *tar);
/* Spares the release from filling an unfinished member with zeros, which may take minutes. */
void abandon_tar(struct tar *tar);
void release_tar(struct tar *tar);

#endif
