/* Why a library was not found. Each guess looks for it where the loader did not. */
#ifndef EXPLAIN_DIAGNOSE_H
#define EXPLAIN_DIAGNOSE_H

#include "process/process.h"

/* NULL if there is no better advice than to install it. */
const char *advise_on_missing_library(struct eltool_process *process, struct module *missing);
/* For a loader that is not at its path, but in a usual folder of the target. Otherwise NULL. */
const char *advise_on_stray_loader(struct eltool_process *process);
/* "PATH is 32-bit", or "PATH: Permission denied". */
const char *path_with_reason(struct eltool_process *process, const char *path,
                             struct reason reason);

#endif
