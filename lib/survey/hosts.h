/* Finding the host of each plugin, once all files of a tree are described. */
#ifndef SURVEY_HOSTS_H
#define SURVEY_HOSTS_H

#include "survey/survey.h"

/* Fills in the placement of each member. The survey must have been given a target. */
void find_hosts(struct survey *survey);

#endif
