/* Plugins that load one by one, but not together. */
#ifndef CHECK_RULES_PLUGIN_ORDER_H
#define CHECK_RULES_PLUGIN_ORDER_H

#include "check/check.h"

void check_plugin_order(struct check *check);

#endif
