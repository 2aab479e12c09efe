/* Rules about where the file has the loader look. */
#ifndef CHECK_RULES_PATHS_H
#define CHECK_RULES_PATHS_H

#include "check/check.h"

void check_unsafe_paths(struct check *check);
void check_absolute_paths(struct check *check);
void check_outside_tree(struct check *check);

#endif
