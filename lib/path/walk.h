/* Visiting all that is under a folder. */
#ifndef PATH_WALK_H
#define PATH_WALK_H

#include "path/root.h"

/*
 * Visits what the user typed and, if that is a folder or a package, each folder and regular file
 * under it, in sorted order. Links under it are not followed, and have a visitor that may be NULL.
 */
bool walk_tree(const struct root *root, const char *path, eltool_path_visitor *visit,
               eltool_path_visitor *visit_link, void *data, struct eltool_error *error);

#endif
