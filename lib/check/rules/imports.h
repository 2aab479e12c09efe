/* The rule missing-symbol. */
#ifndef CHECK_RULES_IMPORTS_H
#define CHECK_RULES_IMPORTS_H

#include "check/check.h"

void check_missing_symbols(struct check *check);

#endif
