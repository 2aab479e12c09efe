/* The rows of the package formats, each defined in the file of its name, and what they share. */
#ifndef PACKAGE_FORMATS_FORMATS_H
#define PACKAGE_FORMATS_FORMATS_H

#include "package/package.h"
#include "package/tree.h"

extern const struct package_format apk_format, plain_archive_format, conda_format, deb_format,
    image_format, rpm_format, wheel_format;

const struct package_format *format_by_members(const struct members *members, const char *path);
bool is_named_as_package(const char *path);

/* The first member whose name matches, or NULL. */
const struct package_member *member_like(const struct members *members, const char *glob);
bool unpack_archive(struct reading *reading, struct members *members, struct package *package);
/* Unpacks the archive that is a member. Without a tree, that archive is only tested for damage. */
bool unpack_inner(struct reading *reading, const struct members *outer, const char *glob,
                  struct tree *tree);

#endif
