/* What a module asks of the others and of the machine, beyond being found. */
#ifndef PROCESS_DEMANDS_H
#define PROCESS_DEMANDS_H

#include "process/process.h"

/* What a loader checks once the modules of a load are mapped. */
void check_demands(struct eltool_process *process, const struct load *load);

/* start_up.c. These checks need no lookup. */
void check_start_up(struct eltool_process *process, const struct load *load);

#endif
