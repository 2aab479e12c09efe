/* The rule missing-symbol. */
#ifndef CHECK_IMPORTS_H
#define CHECK_IMPORTS_H

#include "check/check.h"

void check_missing_symbols(struct check *check);

#endif
