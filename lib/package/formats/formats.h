/* The rows of the package formats, each defined in the file of its name, and what they share. */
#ifndef PACKAGE_FORMATS_FORMATS_H
#define PACKAGE_FORMATS_FORMATS_H

#include "base/json.h"
#include "package/package.h"
#include "package/tree.h"

extern const struct package_format apk_format, appimage_format, gem_format, snap_format,
    plain_archive_format, conda_format, deb_format, image_format, npm_format, rpm_format,
    wheel_format;

const struct package_format *format_by_members(const struct members *members, const char *path);
bool is_named_as_package(const char *path);

/* The first member whose name matches, or NULL. */
const struct package_member *member_like(const struct members *members, const char *glob);
/* Takes the members that are not installed off the list. */
void drop_members(struct members *members, bool (*is_dropped)(const struct package_member *));
bool unpack_archive(struct reading *reading, struct members *members, struct package *package);
/* The first member whose name matches is an archive. */
bool read_inner(struct reading *reading, const struct members *outer, const char *glob,
                struct members *inner);
bool unpack_inner(struct reading *reading, const struct members *outer, const char *glob,
                  struct tree *tree);

/* deb.c. The text may be NULL. */
struct file_digests read_md5sums(struct arena *arena, const char *text);

/* ---- metadata.c ---- */

typedef bool metadata_reader(const struct declaring *to, const struct members *members);

/* Bad metadata is kept with the package, whose files can still be listed. */
bool declare(struct reading *reading, const struct members *members, struct package *package,
             metadata_reader *read);
bool declare_from_inner(struct reading *reading, const struct members *outer, const char *glob,
                        struct package *package, metadata_reader *read);
/* The text is NULL if no member has such a name. contents.c must keep the member whole. */
bool read_metadata(const struct declaring *to, const struct members *members, const char *glob,
                   const char **text);
/* The words of a key at the top of a YAML document, in whatever form its value is written. */
text_list yaml_words(struct arena *arena, const char *text, const char *key);
/* An object, which the caller releases; or NULL. */
json_t *parse_metadata(const struct declaring *to, struct jansson *json, const char *name,
                       const char *text);

#endif
