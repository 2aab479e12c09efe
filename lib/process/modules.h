/*
 * Loading libraries breadth first. The queue is both the work list and, in the end, the order in
 * which the modules are listed.
 */
#ifndef PROCESS_MODULES_H
#define PROCESS_MODULES_H

#include "process/process.h"

/* A new module belongs to the last load. */
struct module *new_module(struct eltool_process *process, const char *name,
                          struct module *requester, enum eltool_need_kind kind);
void attach_binary(struct eltool_process *process, struct module *module,
                   const struct candidate *file, const char *opened_as);
/* From then on any path to the module's file leads to the module. */
void know_by_file(struct eltool_process *process, struct module *module);
void attach_mapped(struct eltool_process *process, struct module *module,
                   struct mapped_object *object);
void place_module(struct eltool_process *process, struct module *module);
void add_need(struct eltool_process *process, struct module *requester, const char *name,
              enum eltool_need_kind kind, struct module *module);
/* The module that a name leads to, which has no object if the library does not load. */
struct module *request_module(struct eltool_process *process, struct module *requester,
                              const char *name, enum eltool_need_kind kind);

void load_preloads(struct eltool_process *process);
/* Loads the dependencies of the modules placed after `earlier`, which may be NULL. */
void load_dependencies(struct eltool_process *process, struct module *earlier);
/* A module and all that it needs, breadth first. */
module_list module_closure(struct eltool_process *process, struct module *module);
void mark_with_dependencies(struct module *module, bool marked);

static inline struct module *module_after(const struct eltool_process *process,
                                          const struct module *earlier)
{
    return earlier ? TAILQ_NEXT(earlier, order) : TAILQ_FIRST(&process->queue);
}

/* interpreter.c */
void add_interpreter(struct eltool_process *process);

/* mapped.c, for a running process */
struct search;
/* The entry of the list that the search ended in, or NULL. Fills in how, or why not. */
struct mapped_object *retrace_search(struct search *search);
struct module *module_of_mapped(const struct eltool_process *process,
                                const struct mapped_object *object);
void note_mapped(struct eltool_process *process, struct module *module,
                 struct mapped_object *object);
text_list preloads_in_list(struct eltool_process *process);

#endif
