/* Looking a name up in a copy's own symbols. */
#ifndef EXEC_EXPORTS_H
#define EXEC_EXPORTS_H

#include "exec/exec.h"

/* As dlsym, for NAME or NAME@VERSION. */
bool find_export(struct eltool_plan *plan, const char *name, const Elf64_Sym **symbol,
                 struct eltool_error *error);
/* For the calling thread, and after any resolver. */
void *address_in(struct eltool_copy *copy, const Elf64_Sym *symbol);

#endif
