/* The rule exports: what a program that was linked with the baseline would miss. */
#ifndef CHECK_BASELINE_EXPORTS_H
#define CHECK_BASELINE_EXPORTS_H

#include "check/check.h"

void check_exports(struct check *check);
/* Once every file has been checked. */
void report_vanished_libraries(struct check *check);
void check_new_requirements(struct check *check);

#endif
