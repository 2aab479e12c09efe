/* The threads that run jobs. */
#ifndef RUN_THREADS_H
#define RUN_THREADS_H

#include <stddef.h>

enum {
    MOST_THREADS = 64
};

/* At least one: the caller. */
size_t threads_for(size_t jobs);
void start_helpers(size_t count, void *(*work)(void *));
void wait_for_helpers(void);

#endif
