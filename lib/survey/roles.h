/* What each file of a tree is taken to be, with the evidence in words. */
#ifndef SURVEY_ROLES_H
#define SURVEY_ROLES_H

#include "survey/survey.h"

/* The hosts must have been found. */
void visit_roles(struct survey *survey, eltool_role_visitor *visit, void *data);

#endif
