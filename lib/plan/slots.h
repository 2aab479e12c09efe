/* Where the slots of a running process lead, beside what its loader should have written. */
#ifndef PLAN_SLOTS_H
#define PLAN_SLOTS_H

#include "process/process.h"

struct slot {
    enum eltool_binding_status status;
    struct module *provider; /* NULL if the slot leads to no module */
    uint64_t address;        /* that the slot holds, or 0 if the slot was not read */
    bool is_known;
};

/* For each of the module's references, after plan_ready. NULL on failure, or if the module has been
 * unloaded meanwhile. */
const struct slot *read_slots(struct eltool_process *process, struct module *module);
/* The name of the function that a hooked slot leads to, or of the mapping; or NULL. */
const char *name_of_hook(struct eltool_process *process, const struct slot *slot);

#endif
