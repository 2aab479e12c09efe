/* The evidence that a library is a plugin, and whose. */
#ifndef SURVEY_LEADS_H
#define SURVEY_LEADS_H

#include "survey/survey.h"

typedef LIST(struct lead) lead_list;

/* Each gives its leads in the arena, the likeliest first. */
typedef lead_list lead_finder(struct survey *survey, struct member *plugin, struct arena *arena);

lead_finder leads_by_convention, leads_by_exports, leads_by_mention, leads_by_library;
/* This asks where the others have been placed. */
lead_finder leads_by_neighbour;

#endif
