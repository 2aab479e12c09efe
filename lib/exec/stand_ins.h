/* What a copy gets in place of the functions of libc that would not know it. */
#ifndef EXEC_STAND_INS_H
#define EXEC_STAND_INS_H

#include "exec/exec.h"

/* NULL if the name has none. */
void *stand_in_for(struct eltool_copy *copy, const char *name);

#endif
