/* Laying a folder or a package over a root, with each file where a package manager would put it. */
#ifndef PATH_INSTALL_H
#define PATH_INSTALL_H

#include "path/root.h"

/* The arena is the root's. */
bool install_over(struct root *root, struct arena *arena, const char *path,
                  struct eltool_error *error);

#endif
