/* The plans of the other libraries in the groups that start with one plan, which keeps them. */
#ifndef EXEC_PLAN_CACHE_H
#define EXEC_PLAN_CACHE_H

#include "exec/exec.h"

/* It has a process, and may not be prepared yet. The caller closes it. */
struct eltool_plan *plan_beside(struct eltool_plan *first, const char *path,
                                struct eltool_error *error);
/* The next load reads the library, and searches for its dependencies, afresh. */
void forget_plan(struct eltool_plan *first, struct eltool_plan *plan);

#endif
