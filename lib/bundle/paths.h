/* Working with the text of absolute paths that have no links. */
#ifndef BUNDLE_PATHS_H
#define BUNDLE_PATHS_H

#include "base/text.h"

const char *folder_of(struct arena *arena, const char *path);
const char *path_in(struct arena *arena, const char *folder, const char *name);
/* For any path. The top stays a slash. */
const char *without_last_slashes(struct arena *arena, const char *path);
/* Or is the folder itself. */
bool lies_in(const char *path, const char *folder);
/* What follows the folder in a path that lies in it: nothing, or a slash and more. */
const char *rest_after(const char *path, const char *folder);
/* The way from a folder to a path. It is empty if they are the same. */
const char *relative_path(struct arena *arena, const char *folder, const char *path);
/* What follows $ORIGIN at the start of an element of a search path, or NULL. */
const char *after_origin(const char *element);

#endif
