/* What the kernel, the loader or a runtime's own test refuses or crashes on, although all is found.
 */
#ifndef PROCESS_START_UP_H
#define PROCESS_START_UP_H

#include "process/process.h"

/* These need no lookup. */
void check_start_up(struct eltool_process *process, const struct load *load);

#endif
