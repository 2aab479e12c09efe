/* What crashes or is refused at the start, although every library and symbol is found. */
#ifndef CHECK_RULES_START_UP_H
#define CHECK_RULES_START_UP_H

#include "check/check.h"

void check_start_up_faults(struct check *check);

#endif
