/* Guessing why a library was not found. Each guess looks for the library where the loader did not.
 */
#ifndef EXPLAIN_DIAGNOSE_H
#define EXPLAIN_DIAGNOSE_H

#include "process/process.h"

/* NULL if there is no better advice than to install it. */
const char *advise_on_missing_library(struct eltool_process *process, struct module *missing);
/* "PATH is 32-bit", or "PATH: Permission denied". */
const char *path_with_reason(struct eltool_process *process, const char *path,
                             struct reason reason);

#endif
