/* The parts of a hook: guards, patches, and the targets of lazy slots. */
#ifndef EXEC_HOOK_HOOK_H
#define EXEC_HOOK_HOOK_H

#include "exec/exec.h"

/* guard.c */
struct guard {
    uint32_t argument_size; /* to copy from the stack: a multiple of 8, which may be too large */
    uint32_t results;       /* of enum result_register: these come from the replacement */
};

/*
 * The code of all guards. It is jumped to in place of a function, after the replacement's address
 * and then a struct guard have been pushed. Called under the lock of the hooks.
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

/* lazy_slot.c. `handle` is that of the object whose symbol it is. NULL is an answer too. */
bool find_for_lazy_slot(void *handle, const struct symbols *symbols, uint32_t index, void **address,
                        struct eltool_error *error);

#endif
