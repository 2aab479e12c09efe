/* What a scenario opens as it runs. */
#ifndef BUNDLE_RUNTIME_H
#define BUNDLE_RUNTIME_H

#include "bundle/bundle.h"

/* Adds a call for each library that is probably opened, would load, and is not left out. */
void add_runtime_calls(struct bundle *bundle, struct scenario *scenario);

#endif
