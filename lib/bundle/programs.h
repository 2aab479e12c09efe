/* The programs and scripts that the user names. */
#ifndef BUNDLE_PROGRAMS_H
#define BUNDLE_PROGRAMS_H

#include "bundle/bundle.h"

/* After what is added, for a program that is among that stays there. */
void take_programs(struct bundle *bundle);
/* Judges each, and makes its scenario. */
void add_program_scenarios(struct bundle *bundle);

#endif
