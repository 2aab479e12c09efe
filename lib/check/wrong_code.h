/* What loads, but with other code than was meant. */
#ifndef CHECK_WRONG_CODE_H
#define CHECK_WRONG_CODE_H

#include "check/check.h"

void check_major_versions(struct check *check);
void check_captured_symbols(struct check *check);
void check_unused_copies(struct check *check);

#endif
