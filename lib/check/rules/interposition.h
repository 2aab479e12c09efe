/* What loads, but with other code than was meant. */
#ifndef CHECK_RULES_INTERPOSITION_H
#define CHECK_RULES_INTERPOSITION_H

#include "check/check.h"

void check_major_versions(struct check *check);
void check_captured_symbols(struct check *check);
void check_unused_copies(struct check *check);

#endif
