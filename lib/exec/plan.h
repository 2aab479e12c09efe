/* Making a plan: the model's steps for one library, and the reasons to refuse it. */
#ifndef EXEC_PLAN_H
#define EXEC_PLAN_H

#include "exec/exec.h"

struct search_paths {
    const char *library_path, *inherited_rpath;
};

/* It has a process, and is not yet prepared. */
struct eltool_plan *read_plan(const char *path, struct search_paths paths,
                              struct eltool_error *error);
/* Makes it ready to be copied, once. */
bool prepare_plan(struct eltool_plan *plan, struct eltool_error *error);

/* These are false. */
bool refuse_for_problem(struct eltool_plan *plan, struct problem *problem,
                        struct eltool_error *error);
bool refuse_missing(const struct eltool_plan *plan, const struct import *import,
                    struct eltool_error *error);

#endif
