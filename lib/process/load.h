/*
 * Loads. The start of a program and a call of dlopen are the same thing: a root module comes in
 * with all that it needs and that is not there yet, and binds in the global scope and then its own.
 */
#ifndef PROCESS_LOAD_H
#define PROCESS_LOAD_H

#include "process/process.h"

/* Both take the file's name as the user gave it, and give its module or NULL. */
struct module *start_program(struct eltool_process *process, const char *name,
                             const struct candidate *file);
struct module *dlopen_file(struct eltool_process *process, const char *name,
                           const struct candidate *file);
/* For an entry of a running process's list. */
void dlopen_mapped(struct eltool_process *process, struct mapped_object *object);
/* For a library that has yet to be found. */
void dlopen_library(struct eltool_process *process, const struct dlopen_call *call);
/* The same for a name that a module of the process passes to dlopen, with RTLD_LOCAL. */
struct module *dlopen_from(struct eltool_process *process, struct module *caller, const char *name);

#endif
