/* Whether an edit has left a file's code and data as they were. */
#ifndef BUNDLE_UNCHANGED_H
#define BUNDLE_UNCHANGED_H

#include "bundle/bundle.h"

/* What differs, in words that follow the file's name, or NULL. Failures go to the bundle. */
const char *damage_by_edit(struct bundle *bundle, struct object *before, struct object *after);

#endif
