/* Plans: what is worked out once for all copies of a library. */
#ifndef EXEC_COPY_PLAN_H
#define EXEC_COPY_PLAN_H

#include "exec/exec.h"

/* plan.c */
struct search_paths {
    const char *library_path, *inherited_rpath;
};

/* The plan has a process, and is not yet prepared. */
struct eltool_plan *read_plan(const char *path, struct search_paths paths,
                              struct eltool_error *error);
/* Makes the library ready to be copied, once. */
bool prepare_plan(struct eltool_plan *plan, struct eltool_error *error);

/* Both set the error and give false. */
bool refuse_for_problem(struct eltool_plan *plan, struct problem *problem,
                        struct eltool_error *error);
bool refuse_missing(const struct eltool_plan *plan, const struct import *import,
                    struct eltool_error *error);

/* plan_cache.c */
/* The plan has a process, and may not be prepared yet. The caller closes the plan. */
struct eltool_plan *cached_plan(struct eltool_plan *first, const char *path,
                                struct eltool_error *error);
/* The next load reads the library, and searches for its dependencies, afresh. */
void forget_plan(struct eltool_plan *first, struct eltool_plan *plan);

#endif
