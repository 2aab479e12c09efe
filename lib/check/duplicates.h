/* The rule duplicate-symbol. */
#ifndef CHECK_DUPLICATES_H
#define CHECK_DUPLICATES_H

#include "check/check.h"

void check_duplicate_symbols(struct check *check);

#endif
