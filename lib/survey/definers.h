/* Which members of a tree export the symbols that others lack. */
#ifndef SURVEY_DEFINERS_H
#define SURVEY_DEFINERS_H

#include "survey/survey.h"

/* For each symbol that is lacking, and each that marks a known host. */
void find_definers(struct survey *survey);
/* In the order of their paths. */
member_list definers_of(const struct survey *survey, const char *symbol);
bool is_among_members(member_list members, const struct member *member);

#endif
