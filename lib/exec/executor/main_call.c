/* Calling a function as if it were a program's main, in an executor's child. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "exec/executor/child.h"

struct main_call {
    int (*function)(int, char **, char **);
    LIST(char *) arguments;
    pthread_t thread;
    unsigned number;
    struct thread_result *result;
};

static volatile struct progress *shared_progress;
static _Thread_local unsigned own_number;

struct main_call *new_main_call(struct arena *arena, uint64_t function, struct span words)
{
    struct main_call *call = arena_new(arena, struct main_call, 1);
    if (!call)
        return NULL;
    call->function = (int (*)(int, char **, char **))function;
    for (size_t at = 0; at < words.size; at += strlen((const char *)words.data + at) + 1)
        list_add(arena, &call->arguments, (char *)arena_text(arena, (const char *)words.data + at));
    list_add(arena, &call->arguments, NULL);
    return call;
}

/* Each call finds getopt as a new program would. */
static void reset_getopt(void)
{
    static char *no_arguments[] = {NULL};
    optind = 0;
    (void)getopt(1, no_arguments, "");
}

/* A process that the function has forked may return here too, and must go no further. */
static int run(struct main_call *call)
{
    pid_t self = getpid();
    int result = call->function((int)call->arguments.count - 1, call->arguments.items, environ);
    if (getpid() != self)
        _exit(0);
    return result;
}

int make_main_call(struct main_call *call)
{
    reset_getopt();
    return run(call);
}

static void *run_on_thread(void *data)
{
    struct main_call *call = data;
    own_number = call->number;
    call->result->value = run(call);
    call->result->has_returned = true;
    return NULL;
}

static void note_culprit(void)
{
    if (own_number)
        shared_progress->culprit = own_number;
}

static void note_crash(int number)
{
    note_culprit();
    raise(number);
}

/* A handler that the library has set stays. */
static void watch_for_the_end(volatile struct progress *progress)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_handler = note_crash, .sa_flags = (int)SA_RESETHAND}, old;
    shared_progress = progress;
    atexit(note_culprit);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (sigaction(crashes[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(crashes[i], &action, NULL);
}

int start_main_call(struct main_call *call, unsigned number, volatile struct progress *progress,
                    struct thread_result *result)
{
    if (!shared_progress) {
        watch_for_the_end(progress);
        reset_getopt();
    }
    call->number = number;
    call->result = result;
    return pthread_create(&call->thread, NULL, run_on_thread, call);
}

void join_main_call(struct main_call *call)
{
    pthread_join(call->thread, NULL);
}
