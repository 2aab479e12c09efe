/* The loader itself, which the kernel maps beside the program. */
#ifndef PROCESS_INTERPRETER_H
#define PROCESS_INTERPRETER_H

#include "process/process.h"

void add_interpreter(struct eltool_process *process);

#endif
