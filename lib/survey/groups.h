/* The plugins that can meet in one process. */
#ifndef SURVEY_GROUPS_H
#define SURVEY_GROUPS_H

#include "survey/survey.h"

typedef LIST(member_list *) group_list;

/*
 * The plugins of each host that load there one by one, in the order of their paths. What a host
 * opens by name is left out, since it commonly chooses one of several.
 */
group_list plugins_by_host(const struct survey *survey, struct arena *arena);

#endif
