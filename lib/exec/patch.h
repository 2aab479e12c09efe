/* Changing a few bytes of a loaded object, while no page is both writable and executable. */
#ifndef EXEC_PATCH_H
#define EXEC_PATCH_H

#include "base/error.h"
#include "exec/guard.h"

struct patch {
    uint64_t address;
    uint64_t values[2]; /* without the hook, and with it */
    bool in_code;       /* a displacement of four bytes, or else a slot */
    bool read_only;
    uint64_t file_offset; /* of code */
};

/* These give an errno value, and are called under one lock. The descriptor is the object's file. */
int write_patch(const struct patch *patch, bool hooked, int descriptor);
uint64_t read_patch(const struct patch *patch);
/*
 * An address that leads to `target`, through the guard if there is one, and that a call that ends
 * at `from` can reach.
 */
int find_destination(uint64_t target, const struct guard *guard, uint64_t from,
                     uint64_t *destination);
/* The target of a trampoline. Any other address comes back as it is. */
uint64_t past_trampoline(uint64_t address);

#endif
