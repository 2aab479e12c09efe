/* The destructors of the copies' thread_local objects. */
#ifndef EXEC_DESTRUCTORS_H
#define EXEC_DESTRUCTORS_H

#include "exec/exec.h"

/* As __cxa_thread_atexit. */
int add_thread_destructor(void (*destroy)(void *), void *object, void *owner);
/* Those of the calling thread. */
void run_thread_destructors_of(const struct group *group);
/* For the very end of a thread. */
void release_thread_holds(void);

#endif
