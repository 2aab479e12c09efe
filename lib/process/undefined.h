/* The symbols that a process lacks, found without binding all of it. */
#ifndef PROCESS_UNDEFINED_H
#define PROCESS_UNDEFINED_H

#include "process/process.h"
#include "system/references.h"

/* A host is taken to start, and an assumed call of dlopen is taken to succeed. */
bool is_bound_for_file(const struct eltool_process *process, const struct module *module);
/* Of the modules that are bound for the file, in their order. */
undefined_list undefined_references(struct eltool_process *process);

/* Unless asked to bind at once, the loader looks for a function only at the first call. */
static inline bool is_bound_lazily(const struct eltool_process *process,
                                   const struct undefined *undefined)
{
    return process->traits->binds_lazily && !(undefined->reference->uses & USE_AT_ONCE) &&
           !object_binds_now(undefined->user->object);
}

#endif
