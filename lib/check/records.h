/* Giving findings out: as public records. */
#ifndef CHECK_RECORDS_H
#define CHECK_RECORDS_H

#include "check/check.h"

/* Sorted, and each once. The records last as long as the checker. */
bool visit_findings(struct eltool_checker *checker, eltool_finding_visitor *visit, void *data,
                    struct eltool_error *error);
/* There can be millions, so each record lasts only for its visit. */
bool visit_explained(const struct eltool_checker *checker, eltool_finding_visitor *visit,
                     void *data, struct eltool_error *error);

#endif
