/* The steps around the relocations, and the visitor that is told of them. */
#ifndef PLAN_STEPS_H
#define PLAN_STEPS_H

#include "process/process.h"

struct stepper {
    struct eltool_process *process;
    uint64_t page_size;
    /* Arrays of functions are not read: a step without a provider gives the address of an entry. */
    bool gives_entries;
    eltool_step_visitor *visit;
    void *data;
};

/* layout.c */
uint64_t usual_page_size(const struct eltool_process *process);
void step_through_mapping(const struct stepper *stepper, struct module *module);
void step_through_relocation(const struct stepper *stepper, struct module *module);

/* lifetime.c */
enum lifetime_phase {
    PHASE_PREINIT,
    PHASE_INIT,
    PHASE_FINI
};

void step_through_functions(const struct stepper *stepper, struct module *module,
                            enum lifetime_phase phase);

#endif
