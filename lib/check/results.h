/* Gathering the findings of all files. */
#ifndef CHECK_RESULTS_H
#define CHECK_RESULTS_H

#include "check/check.h"

/* Gives the checker what one check has found. Any thread may call it. */
bool hand_in(struct check *check);
/* Sorted, and without those that another file has shown not to hold. */
void visit_results(struct eltool_checker *checker, eltool_finding_visitor *visit, void *data);

#endif
