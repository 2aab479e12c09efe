/* dlopen and dlclose for a copy. A library that stays shared gets the system's own handle. */
#ifndef EXEC_DLOPEN_H
#define EXEC_DLOPEN_H

#include "exec/exec.h"

void *dlopen_in_group(struct eltool_copy *caller, const char *name, int flags);
int dlclose_in_group(void *handle);

#endif
