/* Two copies of a runtime that expects to be alone in its process. */
#ifndef CHECK_RULES_RUNTIMES_H
#define CHECK_RULES_RUNTIMES_H

#include "check/check.h"

void check_runtimes(struct check *check);
void check_runtimes_of_plugins(struct check *check);

#endif
