/* Giving findings out: as public records, in order. */
#ifndef CHECK_RECORDS_H
#define CHECK_RECORDS_H

#include "check/check.h"

/* Those that hold, or else those that are explained. */
bool visit_records(struct eltool_checker *checker, bool explained, eltool_finding_visitor *visit,
                   void *data, struct eltool_error *error);

#endif
