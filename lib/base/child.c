#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_REPORT = 64 << 20,
    POLL_MILLISECONDS = 20
};

struct watch {
    struct arena *arena;
    pid_t child;
    int descriptor;
    LIST(char) report;
    volatile bool *returned; /* shared with the child */
    bool reaped;
    int status;
};

int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void expect_crashes(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* The parent may catch it for its own mapped files. */
    signal(SIGBUS, SIG_DFL);
}

static _Noreturn void be_child(const struct watch *watch, int descriptor, void (*work)(int, void *),
                               void *data)
{
    pid_t self = getpid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    expect_crashes();
    work(descriptor, data);
    if (getpid() == self)
        *watch->returned = true;
    _exit(0);
}

/* Waits a moment for more of the report, and says whether any came. */
static bool read_more(struct watch *watch)
{
    struct pollfd ready = {.fd = watch->descriptor, .events = POLLIN};
    size_t count = watch->report.count;
    if (poll(&ready, 1, watch->descriptor < 0 ? 1 : POLL_MILLISECONDS) <= 0 ||
        count > LONGEST_REPORT ||
        !list_reserve(watch->arena, &watch->report,
                      count + PIPE_BUF < watch->report.capacity ? 0 : 2 * count + PIPE_BUF))
        return false;
    ssize_t size =
        read(watch->descriptor, watch->report.items + count, watch->report.capacity - count - 1);
    if (size <= 0) {
        watch->descriptor = -1;
        return false;
    }
    watch->report.count += (size_t)size;
    watch->report.items[watch->report.count] = '\0';
    return true;
}

/* The end of the pipe proves nothing: the child may close the pipe, or hand it to a grandchild. */
static void watch_until(struct watch *watch, int64_t deadline)
{
    while (milliseconds() < deadline) {
        bool over = watch->reaped || *watch->returned;
        if (read_more(watch))
            continue;
        if (over)
            return;
        watch->reaped = !*watch->returned && waitpid(watch->child, &watch->status, WNOHANG) != 0;
    }
}

const char *mishap_of_status(struct arena *arena, int status)
{
    if (status == STATUS_LOST)
        return "ended early, and its status was lost because SIGCHLD is ignored";
    if (WIFSIGNALED(status))
        return arena_printf(arena, "crashed (%s)", strsignal(WTERMSIG(status)));
    return arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
}

static const char *mishap_of(const struct watch *watch, unsigned timeout_seconds)
{
    if (*watch->returned)
        return NULL;
    if (!watch->reaped)
        return arena_printf(watch->arena, "hung for %u s", timeout_seconds);
    return mishap_of_status(watch->arena, watch->status);
}

static bool start_and_watch(struct watch *watch, void (*work)(int, void *), void *data,
                            unsigned timeout_seconds)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    watch->descriptor = ends[0];
    if ((watch->child = fork()) == 0)
        be_child(watch, ends[1], work, data);
    close(ends[1]);
    if (watch->child > 0)
        watch_until(watch, milliseconds() + 1000 * (int64_t)timeout_seconds);
    close(ends[0]);
    return watch->child > 0;
}

bool run_in_child(struct arena *arena, void (*work)(int descriptor, void *data), void *data,
                  unsigned timeout_seconds, struct child_result *result, struct eltool_error *error)
{
    void *shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_system(error, NULL, errno);
    struct watch watch = {.arena = arena, .returned = shared, .status = STATUS_LOST};
    bool started =
        start_and_watch(&watch, work, data, timeout_seconds) || fail_system(error, NULL, errno);
    if (started) {
        result->report = watch.report.items ? watch.report.items : "";
        result->mishap = mishap_of(&watch, timeout_seconds);
        result->exited_with_zero = watch.reaped && watch.status == 0;
        if (!watch.reaped && kill(watch.child, SIGKILL) == 0)
            waitpid(watch.child, NULL, 0);
    }
    munmap(shared, 1);
    return started && arena_held(arena, NULL, error);
}
