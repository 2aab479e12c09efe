/* The parts of a hook: guards, patches, and the targets of lazy slots. */
#ifndef EXEC_HOOK_HOOK_H
#define EXEC_HOOK_HOOK_H

#include "exec/exec.h"

/* guard.c */
struct guard {
    uint32_t argument_size; /* to copy from the stack: a multiple of 8, which may be too large */
    uint32_t results;       /* of enum result_register: the replacement sets these */
};

/*
 * The code of all guards. A trampoline pushes the replacement's address and then a struct guard,
 * and jumps there. Called under the lock of the hooks.
 */
uint64_t guard_entry(void);

/* patch.c */
struct patch {
    uint64_t address;
    uint64_t values[2]; /* without the hook, and with it */
    bool in_code;       /* a displacement of four bytes, or else a slot */
    bool read_only;
    uint64_t file_offset; /* of code */
};

/* Patches are used under LOCK_HOOKS. An int is an errno value. The descriptor is the object's. */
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

/* lazy_slot.c. `handle` is for the object that has the slot. The address may be NULL. */
bool find_for_lazy_slot(void *handle, const struct symbols *symbols, uint32_t index, void **address,
                        struct eltool_error *error);

#endif
