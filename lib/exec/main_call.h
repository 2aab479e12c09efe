/* Calling a function as if it were a program's main, in an executor's child. */
#ifndef EXEC_MAIN_CALL_H
#define EXEC_MAIN_CALL_H

#include "exec/exec.h"

struct main_call;

/* Each word ends with a NUL. NULL if memory has run out. */
struct main_call *new_main_call(struct arena *arena, uint64_t function, struct span words);
int make_main_call(struct main_call *call);

/* In memory that the parent shares, which can read it however the child ends. */
struct thread_result {
    _Atomic int has_returned; /* not a bool, for the library can write anything here */
    int value;
};

/* On a thread, which notes its number if it crashes or exits. Gives an errno value. */
int start_main_call(struct main_call *call, unsigned number, volatile struct progress *progress,
                    struct thread_result *result);
void join_main_call(struct main_call *call);

#endif
