/* Whether the command of an image can be started. What its program lacks is told for that file. */
#ifndef CHECK_RULES_ENTRY_POINT_H
#define CHECK_RULES_ENTRY_POINT_H

#include "check/check.h"

void check_entry_point(struct check *check);

#endif
