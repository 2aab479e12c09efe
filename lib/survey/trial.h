/* Following a lead: opening the plugin in that host, after what else it may count on. */
#ifndef SURVEY_TRIAL_H
#define SURVEY_TRIAL_H

#include "survey/survey.h"

struct placement try_lead(struct survey *survey, struct member *plugin, struct lead lead);

/* The process that an opener runs in, ready to open a plugin. */
struct hosting hosting_by(struct survey *survey, const struct member *opener);
struct hosting copy_of_hosting(struct arena *arena, struct hosting hosting);
void add_assumed_call(struct arena *arena, struct hosting *hosting, const char *path, bool global);

/* The path of the part of libc's family that exports a symbol, or NULL. */
const char *libc_part_with(struct eltool_process *process, const char *symbol);

#endif
