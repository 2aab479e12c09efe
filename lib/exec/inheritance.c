#include "exec/inheritance.h"

#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * glibc's list of all streams, which is part of its ABI. fflush(NULL) walks it too, but waits for
 * ever if a thread is blocked in reading one.
 */
extern FILE *_IO_list_all;
void _IO_list_lock(void);
void _IO_list_unlock(void);

static void for_each_stream(void (*act)(FILE *))
{
    _IO_list_lock();
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
        if (ftrylockfile(stream) != 0)
            continue;
        act(stream);
        funlockfile(stream);
    }
    _IO_list_unlock();
}

static void flush(FILE *stream)
{
    if (__fpending(stream))
        fflush(stream);
}

void flush_streams(void)
{
    for_each_stream(flush);
}

static void reset_signal_handlers(void)
{
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
}

/* It runs after the handlers that the child registers, and before those of the parent. */
static void cut_exit_short(int status, void *unused)
{
    (void)unused;
    flush_streams();
    _exit(status);
}

void drop_inheritance(void)
{
    reset_signal_handlers();
    for_each_stream(__fpurge);
    on_exit(cut_exit_short, NULL);
}
