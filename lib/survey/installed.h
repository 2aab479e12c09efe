/* Which of the target's own libraries have the symbols that nothing in a tree does. */
#ifndef SURVEY_INSTALLED_H
#define SURVEY_INSTALLED_H

#include "survey/survey.h"

/* The path of one, or NULL. The libraries of a loader are read once, for all that the tree lacks.
 */
const char *installed_definer(struct survey *survey, struct loader *loader, const char *symbol);

#endif
