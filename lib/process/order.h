/* The orders in which loaders relocate modules and run their constructors. */
#ifndef PROCESS_ORDER_H
#define PROCESS_ORDER_H

#include "process/process.h"

/* The sorts put dependents before dependencies. The second leaves the first module alone. */
void sort_depth_first(struct eltool_process *process, module_list modules);
void sort_by_moving(struct eltool_process *process, module_list modules);
/* Appends and unmarks the marked modules that `module` leads to, each after its dependencies. */
void add_after_dependencies(struct eltool_process *process, struct module *module,
                            module_list *list);
/* A copy in which `first` has moved to the front. */
module_list with_first(struct eltool_process *process, struct module *first, module_list modules);
module_list reversed(struct eltool_process *process, module_list modules);

#endif
