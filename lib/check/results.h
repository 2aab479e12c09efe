/* Keeping the findings of all files, and giving them out in order. */
#ifndef CHECK_RESULTS_H
#define CHECK_RESULTS_H

#include "check/check.h"

/* Adds a result with the findings of a check. The member may be NULL. */
bool hand_in(struct check *check, struct member *member);
/* Adds them to a result that there is, on one thread. */
bool hand_in_again(struct check *check, struct result *result);

/* Those that hold, or else those that are explained. */
bool visit_results(struct eltool_checker *checker, bool explained, eltool_finding_visitor *visit,
                   void *data, struct eltool_error *error);

#endif
