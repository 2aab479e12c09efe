/* The packages that are open. All targets share a package, so that its file is read once. */
#ifndef PACKAGE_SHARED_H
#define PACKAGE_SHARED_H

#include "package/package.h"

struct package_key {
    struct file_status status;
    const char *platform;
    bool keeps_all;
};

struct shared_package {
    struct arena arena;
    struct package *package; /* NULL if the file could not be read */
    struct kept_error failure;

    struct package_key key;
    struct room *room; /* in the scratch file */
    size_t users;
};

/* For any thread. The package never changes. NULL only if memory has run out. */
struct shared_package *share_package(const struct file *file,
                                     const struct package_options *options);
void release_package(struct shared_package *shared);

#endif
