/* What one thread has of the copies' TLS. descriptor.c reads the first two fields by offset. */
#ifndef EXEC_TLS_H
#define EXEC_TLS_H

#include "exec/exec.h"

struct thread_blocks {
    char **blocks; /* by slot; a copy's module number is its slot's complement */
    size_t count;
    TAILQ_ENTRY(thread_blocks) link;
    unsigned rounds;
};

/* Never NULL. */
extern _Thread_local struct thread_blocks *own_blocks __attribute__((visibility("hidden")));

#endif
