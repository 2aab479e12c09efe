/*
 * A guard stands between a direct call and the replacement, and gives the caller back every
 * register that the original would have left alone.
 */
#ifndef EXEC_GUARD_H
#define EXEC_GUARD_H

#include <stdint.h>

struct guard {
    uint32_t argument_size; /* to copy from the stack: a multiple of 8, which may be too large */
    uint32_t results;       /* of enum result_register: these come from the replacement */
};

/*
 * The code of all guards. It is jumped to in place of a function, after the replacement's address
 * and then a struct guard have been pushed. Called under the lock of the hooks.
 */
uint64_t guard_entry(void);

#endif
