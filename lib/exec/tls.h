/* The copies' dynamic TLS. */
#ifndef EXEC_TLS_H
#define EXEC_TLS_H

#include "exec/exec.h"

struct tls_index {
    uint64_t module, offset;
};

/* What one thread has of it. descriptor.c reads the first two fields by offset. */
struct thread_blocks {
    char **blocks; /* by slot; a copy's module number is its slot's complement */
    size_t count;
    TAILQ_ENTRY(thread_blocks) link;
    unsigned rounds;
};

/* Never NULL. */
extern _Thread_local struct thread_blocks *own_blocks __attribute__((visibility("hidden")));

bool add_tls_module(struct eltool_copy *copy, const struct eltool_step *step,
                    struct eltool_error *error);
void remove_tls_module(struct eltool_copy *copy);
/* As __tls_get_addr, for the modules of the system's loader too. */
void *tls_address(const struct tls_index *index);

#endif
