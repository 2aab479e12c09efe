/* What a process lacks, less what its platform supplies or may supply. */
#ifndef PLATFORM_LACKS_H
#define PLATFORM_LACKS_H

#include "platform/platform.h"
#include "process/process.h"

/* Whether the process has symbols whose binding can be modelled. */
static inline bool has_bindings(const struct eltool_process *process)
{
    return process->info.kind != ELTOOL_KIND_STATIC_PROGRAM &&
           !process->loader->machine->no_binding;
}

/* Whether the platform's library, whose symbols are not known, takes the module's place. */
bool is_provided(const struct platform *platform, const struct eltool_process *process,
                 const struct module *module);

/* Whether the problem would stop the file on the target. */
bool is_fault(const struct platform *platform, const struct eltool_process *process,
              const struct problem *problem);
/* Whether a library is missing that might have defined any of the file's symbols. */
bool lacks_library(const struct platform *platform, const struct eltool_process *process);
/* The undefined references that are not put down to the platform, or to what else is missing. */
undefined_list missing_symbols(const struct platform *platform, struct eltool_process *process);

/*
 * How badly a file fits its process. The symbols of a missing library count too, so that finding
 * the library is an improvement. SIZE_MAX if the process has failed, or cannot hold the file.
 */
size_t count_faults(const struct platform *platform, struct eltool_process *process);

#endif
