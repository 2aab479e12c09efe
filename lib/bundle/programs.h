/* The programs and scripts that the user names. */
#ifndef BUNDLE_PROGRAMS_H
#define BUNDLE_PROGRAMS_H

#include "bundle/bundle.h"

void take_programs(struct bundle *bundle);
/* Once all that is added has its place: judges each, and makes its scenario. */
void add_program_scenarios(struct bundle *bundle);

#endif
