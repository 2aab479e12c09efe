/* The ELF files among those that were added: programs, and libraries that a program may open. */
#ifndef BUNDLE_PLUGINS_H
#define BUNDLE_PLUGINS_H

#include "bundle/bundle.h"

void add_plugin_scenarios(struct bundle *bundle);

#endif
