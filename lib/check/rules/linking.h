/* Rules about how the file was linked, which the bindings give away. */
#ifndef CHECK_RULES_LINKING_H
#define CHECK_RULES_LINKING_H

#include "check/check.h"

void check_unused_libraries(struct check *check);
void check_copy_sizes(struct check *check);

#endif
