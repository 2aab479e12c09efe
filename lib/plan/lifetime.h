/* Constructors and destructors. The arrays that list them are known only once relocated. */
#ifndef PLAN_LIFETIME_H
#define PLAN_LIFETIME_H

#include "plan/stepper.h"

enum lifetime_phase {
    PHASE_PREINIT,
    PHASE_INIT,
    PHASE_FINI
};

void step_through_functions(const struct stepper *stepper, struct module *module,
                            enum lifetime_phase phase);

#endif
