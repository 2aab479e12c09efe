/* Building the process that a file would run in. */
#ifndef PROCESS_BUILD_H
#define PROCESS_BUILD_H

#include "process/process.h"

/* As eltool_process_open, but a process that has failed is given too. NULL if there is no memory.
 */
struct eltool_process *build_process(struct eltool_target *target, const char *path);

#endif
