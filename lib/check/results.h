/* Keeping the findings of all files. */
#ifndef CHECK_RESULTS_H
#define CHECK_RESULTS_H

#include "check/check.h"

/* Adds a result with the findings of a check. The member may be NULL. */
bool hand_in(struct check *check, struct member *member);
/* Adds them to a result that there is, on one thread. */
bool hand_in_again(struct check *check, struct result *result);

#endif
