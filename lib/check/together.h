/* Plugins that load one by one, but not together. */
#ifndef CHECK_TOGETHER_H
#define CHECK_TOGETHER_H

#include "check/check.h"

void check_plugin_order(struct check *check);

#endif
