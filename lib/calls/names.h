/* The other names that compilers and headers give to a function. */
#ifndef CALLS_NAMES_H
#define CALLS_NAMES_H

#include "base/text.h"

/* A copy that the compiler calls in the function's place, such as f.constprop.0 for f. */
bool is_clone_of(const char *name, const char *function);
/* The function itself, a clone, or the cold part of either. */
bool is_piece_of(const char *name, const char *function);

/* What is left of a name without the marks that headers add: open, of __open64_2. */
struct stem {
    char text[128]; /* empty if the name is too long for any header */
};

struct stem stem_of(const char *name);
/* Such as cuMemAlloc, cudaMemcpy or cublasCreate. */
bool is_cuda_name(const char *name);

#endif
