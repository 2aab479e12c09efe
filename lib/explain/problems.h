/* Putting problems into words. The wording can take further searches, and so is done on demand. */
#ifndef EXPLAIN_PROBLEMS_H
#define EXPLAIN_PROBLEMS_H

#include "process/process.h"

/* Fills in the problem's message and advice. */
void word_problem(struct eltool_process *process, struct problem *problem);

static inline bool is_about_dropped_preload(const struct problem *problem)
{
    return problem->kind == ELTOOL_PROBLEM_IGNORED_PRELOAD ||
           (problem->library && !problem->library->object &&
            problem->library->public.need_kind == ELTOOL_NEED_PRELOAD);
}

/* diagnose.c */
/* NULL if there is no better advice than to install the library. */
const char *advise_on_missing_library(struct eltool_process *process, struct module *missing);
/* A file with the library's name that the search did not take, with the reason; or NULL. */
const char *first_passed_over(struct eltool_process *process, struct module *missing);
/* For a loader that is not at its path, but in a usual folder of the target. Otherwise NULL. */
const char *advise_on_stray_loader(struct eltool_process *process);
/* "PATH is 32-bit", or "PATH: Permission denied". */
const char *path_with_reason(struct eltool_process *process, const char *path,
                             struct reason reason);

#endif
