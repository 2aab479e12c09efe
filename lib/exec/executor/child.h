/* The child's side of an executor. */
#ifndef EXEC_EXECUTOR_CHILD_H
#define EXEC_EXECUTOR_CHILD_H

#include "exec/exec.h"
#include "exec/executor/messages.h"

/* child.c */
_Noreturn void serve_requests(int socket, volatile struct progress *progress);

/* As fflush(NULL), but passes over a stream that another thread has locked. */
void flush_streams(void);

/* handlers.c */
struct service {
    struct arena arena;
    volatile struct progress *progress; /* shared with the parent */
    library_list libraries;             /* each is known by its index plus one */
    LIST(struct main_call *) threads;
    void *result_room; /* where a called function writes; mapped at the first call */
};

/* The reply's bytes are to be freed. */
struct message answer_request(struct service *service, const struct message *request);

/* main_call.c */
struct main_call;

/* Each word ends with a NUL. NULL if memory has run out. */
struct main_call *new_main_call(struct arena *arena, uint64_t function, struct span words);
int make_main_call(struct main_call *call);

/* In shared memory, so that the parent can read the result however the child ends. */
struct thread_result {
    _Atomic int has_returned; /* not a bool, for the library can write anything here */
    int value;
};

/* On a thread, which notes its number if it crashes or exits. Gives an errno value. */
int start_main_call(struct main_call *call, unsigned number, volatile struct progress *progress,
                    struct thread_result *result);
void join_main_call(struct main_call *call);

#endif
