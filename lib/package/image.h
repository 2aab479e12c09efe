/* The root of a container image, from its layers. */
#ifndef PACKAGE_IMAGE_H
#define PACKAGE_IMAGE_H

#include "package/manifest.h"
#include "package/tree.h"

/* The settings are put in the tree's arena. */
bool read_image(struct reading *reading, const struct file *layout, struct tree *tree,
                struct image_settings *settings);

#endif
