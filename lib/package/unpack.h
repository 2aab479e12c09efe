/* Putting members into a tree, as unpacking would put them on a disk. */
#ifndef PACKAGE_UNPACK_H
#define PACKAGE_UNPACK_H

#include "package/tree.h"

/* A later member replaces an earlier one. */
bool unpack_members(struct reading *reading, struct tree *tree, const struct members *members);
/* The same for a layer of an image, whose whiteouts remove what the layers below have left. */
bool apply_layer(struct reading *reading, struct tree *tree, const struct members *layer);

#endif
