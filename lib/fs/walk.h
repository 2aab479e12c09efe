/* Visiting all that is under a folder. */
#ifndef FS_WALK_H
#define FS_WALK_H

#include "fs/root.h"

/*
 * Visits what the user typed and, if that is a folder, each folder and regular file under it, in
 * sorted order. Links under it are not followed.
 */
bool walk_tree(const struct root *root, const char *path, eltool_path_visitor *visit, void *data,
               struct eltool_error *error);

#endif
