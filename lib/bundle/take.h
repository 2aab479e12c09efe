/* Taking a file of the source into the bundle at its own path, with every link on the way. */
#ifndef BUNDLE_TAKE_H
#define BUNDLE_TAKE_H

#include "bundle/items.h"

/* For a path that the loader opens. Gives NULL if the path leads to no regular file. */
struct item *take_path(struct bundle *bundle, const char *path, struct purpose purpose);
/*
 * For a typed path: only what is on the way, and not the file at the end. The links get this
 * reason, or for NULL a reason that names their target.
 */
void take_typed_way(struct bundle *bundle, const char *path, const char *reason);

/* The file that a path of the user's leads to, by its real path. A missing file is a failure. */
bool find_named(struct bundle *bundle, const char *path, struct file *file);

/* Whether --exclude matches a path of the source. */
bool is_excluded(struct bundle *bundle, const char *path);
void warn_of_unused_globs(struct bundle *bundle);

#endif
