/*
 * The main thread carries out the requests. A second thread has the socket, in a table of
 * descriptors of its own, so that a library which closes all descriptors, or forks, does no harm to
 * the socket.
 */
#include "exec/executor/child.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "exec/newer_glibc.h"

/*
 * glibc's list of all streams, which is part of its ABI. fflush(NULL) walks it too, but waits for
 * ever if a thread is blocked in reading a stream.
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

/* This exit handler runs after the child's handlers, and before the parent's. */
static void cut_exit_short(int status, void *unused)
{
    (void)unused;
    flush_streams();
    _exit(status);
}

/* Gives up the parent's signal handlers, exit handlers and buffered output. */
static void reset_after_fork(void)
{
    reset_signal_handlers();
    for_each_stream(__fpurge);
    on_exit(cut_exit_short, NULL);
}

struct server {
    struct channel channel;
    bool has_own_table;
    struct message request, reply;
    sem_t for_main, for_messenger;
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* The child must not outlive its parent, whatever the main thread is busy with. */
static void wait_for_reply(struct server *server)
{
    struct pollfd hangup = {.fd = server->channel.socket};
    struct timespec until;
    do {
        if (poll(&hangup, 1, 0) > 0)
            _exit(0);
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec++;
    } while (sem_timedwait(&server->for_messenger, &until) != 0);
}

static void *carry_messages(void *data)
{
    struct server *server = data;
    unsigned socket = (unsigned)server->channel.socket;
    server->has_own_table = close_descriptors(socket + 1, ~0U, CLOSE_RANGE_UNSHARE);
    if (server->has_own_table && socket)
        close_descriptors(0, socket - 1, 0);
    sem_post(&server->for_main);
    /* To a race detector there is one table, so the socket is not used while it is closed. */
    wait_for(&server->for_messenger);
    while (!receive_message(&server->channel, &server->request)) {
        sem_post(&server->for_main);
        wait_for_reply(server);
        if (send_message(&server->channel, &server->reply))
            break;
        free(server->request.bytes);
        free(server->reply.bytes);
    }
    _exit(0);
}

/* Signals are for the library's threads. */
static void start_messenger(struct server *server)
{
    pthread_t thread;
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (pthread_create(&thread, NULL, carry_messages, server) != 0)
        _exit(EXIT_FAILURE);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    wait_for(&server->for_main);
    if (server->has_own_table)
        close(server->channel.socket);
    sem_post(&server->for_messenger);
}

void serve_requests(int socket, volatile struct progress *progress)
{
    struct server server = {.channel.socket = socket};
    struct service service = {.progress = progress};
    pid_t self = getpid();
    reset_after_fork();
    expect_crashes();
    sem_init(&server.for_main, 0, 0);
    sem_init(&server.for_messenger, 0, 0);
    start_messenger(&server);
    for (;;) {
        wait_for(&server.for_main);
        server.reply = answer_request(&service, &server.request);
        /* A process that the library has forked may return here too. */
        if (getpid() != self)
            _exit(0);
        flush_streams();
        sem_post(&server.for_messenger);
    }
}
