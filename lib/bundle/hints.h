/* What the programs may need and a bundle cannot know or hold, going by their imports. */
#ifndef BUNDLE_HINTS_H
#define BUNDLE_HINTS_H

#include "bundle/selection.h"

/* The scopes must be open. */
void collect_hints(const struct selection *selection, struct module *module);
/* Once all files are in the bundle. */
void finish_hints(struct bundle *bundle);

#endif
