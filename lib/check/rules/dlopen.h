/* What is looked for by name at run time, and would not be found. */
#ifndef CHECK_RULES_DLOPEN_H
#define CHECK_RULES_DLOPEN_H

#include "check/check.h"

void check_libc_parts(struct check *check);
void check_mentions(struct check *check);
void check_module_names(struct check *check);

#endif
