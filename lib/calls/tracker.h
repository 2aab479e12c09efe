/* The constants in the registers, as code is followed in a straight line. */
#ifndef CALLS_TRACKER_H
#define CALLS_TRACKER_H

#include "calls/calls.h"

enum {
    REGISTER_COUNT = 32
};

struct tracker {
    const struct object *object;
    struct arena *arena;
    struct decoder *decoder; /* NULL before the first instruction of x86-64 */
    uint64_t address;        /* of the next instruction */
    struct constant registers[REGISTER_COUNT];
};

static inline struct constant known(uint64_t value)
{
    return (struct constant){true, value};
}

static inline void forget(struct tracker *tracker, uint32_t mask)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        tracker->registers[i].is_known &= !(mask >> i & 1);
}

/* x86_64_tracker.c. Follows the instruction at the start of the bytes. */
bool follow_x86_64(struct tracker *tracker, struct span bytes, struct eltool_error *error);

#endif
