/* Having patchelf edit a copy of a file. */
#ifndef BUNDLE_PATCHELF_H
#define BUNDLE_PATCHELF_H

#include "bundle/bundle.h"

/* One edit, for some releases spoil a file if they are asked for two. The options end with NULL. */
void run_patchelf(struct bundle *bundle, struct item *item, const char *const *options);

#endif
