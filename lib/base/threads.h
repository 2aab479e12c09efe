/* How many threads may read ELF files at once. The program links this file too. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <stddef.h>

enum {
    MOST_THREADS = 64
};

size_t core_count(void);
/* At least one, the caller's. If none are wanted in particular, there is a thread for each core. */
size_t threads_for(size_t jobs, size_t wanted);

#endif
