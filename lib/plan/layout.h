/* The steps around the relocations: address space, mappings, TLS and protection, in their order. */
#ifndef PLAN_LAYOUT_H
#define PLAN_LAYOUT_H

#include "plan/stepper.h"

uint64_t usual_page_size(const struct eltool_process *process);
void step_through_mapping(const struct stepper *stepper, struct module *module);
void step_through_relocation(const struct stepper *stepper, struct module *module);

#endif
