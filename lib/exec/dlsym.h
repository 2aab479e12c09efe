/* dlsym and dlvsym for a copy. */
#ifndef EXEC_DLSYM_H
#define EXEC_DLSYM_H

#include "exec/exec.h"

void *dlsym_in_group(struct eltool_copy *caller, void *handle, const char *name);
void *dlvsym_in_group(struct eltool_copy *caller, void *handle, const char *name,
                      const char *version);

#endif
