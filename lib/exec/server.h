/* An executor's child. */
#ifndef EXEC_SERVER_H
#define EXEC_SERVER_H

#include "exec/exec.h"

_Noreturn void serve(int socket, volatile struct progress *progress);

#endif
