#include "exec/executor/parent.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "exec/executor/child.h"

enum {
    USUAL_TIMEOUT = 10
};

/* A quiet socket proves nothing, for another child may have inherited its other end. */
static bool may_go_on(void *data)
{
    struct executor *executor = data;
    if (!executor->is_reaped)
        executor->is_reaped = waitpid(executor->public.pid, &executor->status, WNOHANG) != 0;
    return !executor->is_reaped && milliseconds() < executor->deadline;
}

static void end_child(struct executor *executor)
{
    if (!executor->is_reaped && executor->public.pid > 0 &&
        kill(executor->public.pid, SIGKILL) == 0)
        while (waitpid(executor->public.pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    executor->is_reaped = true;
}

/* The socket closes a moment before the child can be waited for. */
static void note_mishap(struct executor *executor, int failure)
{
    while (failure == EPIPE && may_go_on(executor))
        usleep(100);
    if (executor->is_reaped)
        executor->mishap = mishap_of_status(&executor->arena, executor->status);
    else if (failure == EPIPE || failure == ETIMEDOUT)
        executor->mishap =
            arena_printf(&executor->arena, "hung for %u s", executor->timeout_seconds);
    else
        executor->mishap = failure == ENOMEM ? "was ended for lack of memory" : "answered nonsense";
    end_child(executor);
}

static bool is_reply_to(const struct header *reply, const struct header *request)
{
    bool has_error =
        reply->size == sizeof(struct eltool_error) || reply->status == ELTOOL_NO_MEMORY;
    return reply->kind == request->kind && reply->status <= ELTOOL_REFUSED &&
           (!reply->status || has_error);
}

/* False if the child is gone. */
static bool exchange(struct executor *executor, struct message *message)
{
    struct channel channel = {executor->socket, may_go_on, executor};
    struct message reply = {0};
    if (!executor->has_one_deadline)
        executor->deadline = milliseconds() + 1000 * (int64_t)executor->timeout_seconds;
    int failure = send_message(&channel, message);
    if (!failure)
        failure = receive_message(&channel, &reply);
    if (!failure && !is_reply_to(&reply.header, &message->header))
        failure = EBADMSG;
    if (failure) {
        free(reply.bytes);
        note_mishap(executor, failure);
        return false;
    }
    *message = reply;
    return true;
}

static bool pass_error_on(struct message *reply, const char *request, struct eltool_error *error)
{
    struct eltool_error *told = reply->header.size == sizeof *told ? reply->bytes : NULL;
    if (told) {
        told->path[sizeof told->path - 1] = told->message[sizeof told->message - 1] = '\0';
        bool names_file = *told->path;
        set_error(error, reply->header.status, told->path, told->offset, "%s%s%s",
                  names_file ? "" : request, names_file ? "" : " failed: ", told->message);
        error->system_error = told->system_error;
    }
    free(reply->bytes);
    return !told && fail_memory(error, NULL);
}

static bool ask(struct executor *executor, struct message *message, const char *request,
                struct eltool_error *error)
{
    if (executor->mishap)
        return fail(error, ELTOOL_CHILD, NULL, "%s was not sent, because the executor %s earlier",
                    request, executor->mishap);
    if (message->header.size > ELTOOL_EXECUTOR_MAX_BYTES)
        return fail(error, ELTOOL_LIMIT, NULL, "%s has more than %d bytes", request,
                    ELTOOL_EXECUTOR_MAX_BYTES);
    if (!exchange(executor, message))
        return fail(error, ELTOOL_CHILD, NULL, "the executor %s in %s", executor->mishap, request);
    return !message->header.status || pass_error_on(message, request, error);
}

bool ask_executor(const struct eltool_executor *public, struct message *message,
                  struct eltool_error *error, const char *format, ...)
{
    struct executor *executor = executor_of(public);
    char request[512];
    va_list values;
    va_start(values, format);
    vsnprintf(request, sizeof request, format, values);
    va_end(values);
    pthread_mutex_lock(&executor->lock);
    bool answered = ask(executor, message, request, error);
    pthread_mutex_unlock(&executor->lock);
    return answered;
}

static bool start_child(struct executor *executor)
{
    int ends[2];
    void *shared = mmap(NULL, sizeof(struct progress), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return false;
    executor->progress = shared;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    executor->socket = ends[0];
    /* The parent's output comes before the child's. */
    flush_streams();
    if ((executor->public.pid = fork()) == 0) {
        close(ends[0]);
        serve_requests(ends[1], executor->progress);
    }
    close(ends[1]);
    return executor->public.pid > 0;
}

static bool ask_for_description(struct executor *executor, struct eltool_error *error)
{
    struct message message = {.header.kind = REQUEST_DESCRIBE};
    if (!ask_executor(&executor->public, &message, error, "its start"))
        return false;
    executor->public.machine = arena_text(&executor->arena, message.bytes);
    executor->public.page_size = message.header.words[0];
    free(message.bytes);
    return arena_held(&executor->arena, NULL, error);
}

const struct eltool_executor *eltool_executor_open(const struct eltool_executor_options *given,
                                                   struct eltool_error *error)
{
    struct eltool_executor_options options;
    if (!read_options(&options, sizeof options, given, error))
        return NULL;
    struct executor *executor = arena_bootstrap(sizeof *executor);
    if (!executor) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    pthread_mutex_init(&executor->lock, NULL);
    executor->socket = -1;
    executor->status = STATUS_LOST;
    executor->timeout_seconds = options.timeout_seconds ? options.timeout_seconds : USUAL_TIMEOUT;
    if ((start_child(executor) || fail_system(error, NULL, errno)) &&
        ask_for_description(executor, error))
        return &executor->public;
    eltool_executor_close(&executor->public);
    return NULL;
}

void eltool_executor_close(const struct eltool_executor *public)
{
    if (!public)
        return;
    struct executor *executor = executor_of(public);
    end_child(executor);
    if (executor->socket >= 0)
        close(executor->socket);
    if (executor->progress)
        munmap((void *)executor->progress, sizeof(struct progress));
    pthread_mutex_destroy(&executor->lock);
    arena_release(&executor->arena);
}
