/* Starting a group with the copy that the user asks for. */
#ifndef EXEC_GROUP_H
#define EXEC_GROUP_H

#include "exec/exec.h"

/* As eltool_copy_load. `progress` may be NULL. */
struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *options,
                              volatile struct progress *progress, struct eltool_error *error);

#endif
