/* Taking a file of the source into the bundle at its own path, with every link on the way. */
#ifndef BUNDLE_TAKE_H
#define BUNDLE_TAKE_H

#include "bundle/items.h"

/*
 * These give the item of the file or folder that the path leads to, or NULL if it leads to neither.
 * The first is for a path that the loader opens, and the second for one as the user sees it.
 */
struct item *take_path(struct bundle *bundle, const char *path, struct purpose purpose);
struct item *take_typed_path(struct bundle *bundle, const char *path, struct purpose purpose);

/* The file that a path of the user's leads to, by its real path. It is a failure if there is none.
 */
bool find_named(struct bundle *bundle, const char *path, struct file *file);

/* Whether --exclude matches a path of the source. */
bool is_excluded(struct bundle *bundle, const char *path);
void warn_of_unused_globs(struct bundle *bundle);

#endif
