/* The rule duplicate-symbol. */
#ifndef CHECK_RULES_DUPLICATES_H
#define CHECK_RULES_DUPLICATES_H

#include "check/check.h"

void check_duplicate_symbols(struct check *check);
/* A project that builds the same code into a program and its library knows what it is doing. */
bool are_one_family(struct definition a, struct definition b);

#endif
