/* Holding what is bundled to what the profile promises of the rest. */
#ifndef BUNDLE_PROMISES_H
#define BUNDLE_PROMISES_H

#include "bundle/selection.h"

void hold_to_profile(const struct selection *selection, struct module *module);

#endif
