/* What one file shows of itself, in its own process or in that of the user's host. */
#ifndef SURVEY_DESCRIBE_H
#define SURVEY_DESCRIBE_H

#include "survey/survey.h"

/* In the one of the user's hosts that fits it best. NULL if there is no memory. */
struct eltool_process *build_for_survey(const struct survey *survey, struct eltool_target *target,
                                        const char *path);

/* Reads its symbols, so it can make the process fail. */
void describe_member(struct survey *survey, struct member *member, struct eltool_process *process);

/* Those that count against the file, less what an absent host would fix. That may be NULL. */
size_t count_faults(struct eltool_process *process, const struct convention *absent);

#endif
