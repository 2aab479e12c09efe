/* Where the system's loader would send a lazy slot, found without making it do so. */
#ifndef EXEC_LAZY_SLOT_H
#define EXEC_LAZY_SLOT_H

#include "exec/exec.h"

/* `handle` is that of the object whose symbol it is. NULL is an answer too. */
bool find_for_lazy_slot(void *handle, const struct symbols *symbols, uint32_t index, void **address,
                        struct eltool_error *error);

#endif
