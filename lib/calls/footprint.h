/* What a function on x86-64 does to its caller's registers and stack, as its code shows. */
#ifndef CALLS_FOOTPRINT_H
#define CALLS_FOOTPRINT_H

#include "calls/calls.h"

/* Where the psABI has results, but for st0 and st1, in which no caller keeps anything. */
enum result_register {
    RESULT_RAX = 1,
    RESULT_RDX = 2,
    RESULT_XMM0 = 4,
    RESULT_XMM1 = 8,
    ALL_RESULTS = 15
};

/* A footprint covers the code in the same file that the function calls or jumps to. */
struct footprint {
    bool calls_out;           /* through a slot or a pointer; then the rest is left incomplete */
    unsigned results;         /* the result registers that the function may write */
    uint64_t argument_size;   /* up to the end of the last stack argument that is used */
    bool points_at_arguments; /* so more arguments may be used, as with va_arg */
};

/* Both follow find_calls, and take addresses in the file. */
bool find_footprint(const struct call_search *search, uint64_t function,
                    struct footprint *footprint, struct eltool_error *error);
/* An upper bound on the bytes that the function with this call has put on the stack for it. */
bool find_stack_growth(const struct call_search *search, uint64_t call, uint64_t *growth,
                       struct eltool_error *error);

#endif
