/* Which modules of a process go into the bundle, and which the target supplies. */
#ifndef BUNDLE_SELECTION_H
#define BUNDLE_SELECTION_H

#include "bundle/bundle.h"

struct selection {
    struct bundle *bundle;
    struct eltool_process *process;
    module_list modules;
    struct map is_selected;
};

bool is_supplied_name(const struct selection *selection, const char *name);
bool is_supplied(const struct selection *selection, const struct module *module);

/* With all that it needs, except through a library that the target supplies. */
void select_module(struct selection *selection, struct module *module);
/* For the roots of all loads. */
struct selection select_all(struct bundle *bundle, struct eltool_process *process);

static inline bool is_selected(const struct selection *selection, const struct module *module)
{
    return map_get_bytes(&selection->is_selected, &module->binary, sizeof(struct binary *));
}

#endif
