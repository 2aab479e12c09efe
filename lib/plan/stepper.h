/* Who is told of the steps around the relocations. */
#ifndef PLAN_STEPPER_H
#define PLAN_STEPPER_H

#include "process/process.h"

struct stepper {
    struct eltool_process *process;
    uint64_t page_size;
    /* Arrays of functions are not read: a step without a provider gives the address of an entry. */
    bool gives_entries;
    eltool_step_visitor *visit;
    void *data;
};

#endif
