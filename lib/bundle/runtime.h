/* What a scenario opens as it runs. */
#ifndef BUNDLE_RUNTIME_H
#define BUNDLE_RUNTIME_H

#include "bundle/bundle.h"

/* Adds a call for each library that is probably opened and not left out, or warns why it fails. */
void add_runtime_calls(struct bundle *bundle, struct scenario *scenario);

#endif
