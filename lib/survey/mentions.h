/* Which openers hold the names of which members. */
#ifndef SURVEY_MENTIONS_H
#define SURVEY_MENTIONS_H

#include "survey/survey.h"

/* Fills in `mentions` and `namers`. It reads much, so it is called only where they are needed. */
void find_namers(struct survey *survey);
bool is_named_by(const struct member *member, const struct member *opener);

#endif
