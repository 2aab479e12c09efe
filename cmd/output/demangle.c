/* C++ and Rust names, through libiberty. */
#define HAVE_DECL_BASENAME 1 /* or its header declares basename against <string.h> */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

#include "output/escape.h"

/*
 * A name of a few hundred bytes can stand for gigabytes, or keep libiberty busy for years without
 * any output. So size and time are limited, and a timer's ticks measure the time. The heaviest real
 * names take a third of what each is granted.
 */
enum {
    LONGEST_DEMANGLED = 64 * 1024,
    TICK_MICROSECONDS = 10000,
    FREE_TICKS = 200,
    NAMES_PER_TICK = 100
};

static _Thread_local struct {
    sigjmp_buf *volatile way_out; /* set while libiberty runs */
    volatile unsigned long names, ticks;
    volatile bool gave_up;
} effort;

/* collect gets one tick to leave at a safe point. A loop that never prints allocates nothing. */
static void count_tick(int number)
{
    (void)number;
    if (!effort.way_out)
        return;
    if (effort.gave_up)
        siglongjmp(*effort.way_out, 1);
    effort.gave_up = ++effort.ticks > FREE_TICKS + effort.names / NAMES_PER_TICK;
}

static void start_ticks(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    sigset_t ticks;
    sigemptyset(&ticks);
    sigaddset(&ticks, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &ticks, NULL);
    if (atomic_flag_test_and_set(&started))
        return;
    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_handler = count_tick, .sa_flags = SA_NODEFER | SA_RESTART},
              NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

static void collect(const char *text, size_t length, void *data)
{
    struct buffer *buffer = data;
    if (buffer->used + length > LONGEST_DEMANGLED || effort.gave_up)
        siglongjmp(*effort.way_out, 1);
    put_bytes(buffer, text, length);
}

/* Rust's older names are also valid C++, so Rust is asked first. */
static bool demangle(struct buffer *scratch, const char *name)
{
    scratch->used = 0;
    if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, scratch))
        return true;
    scratch->used = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, scratch);
}

static bool demangle_within_limits(struct buffer *scratch, const char *name)
{
    sigjmp_buf jump;
    if (!effort.names++)
        start_ticks();
    if (sigsetjmp(jump, 0)) {
        effort.way_out = NULL;
        return false;
    }
    effort.way_out = &jump;
    bool done = demangle(scratch, name);
    effort.way_out = NULL;
    return done;
}

const char *demangled(struct buffer *scratch, const char *name)
{
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R') || effort.gave_up)
        return name;
    /* libiberty sizes its tables in one pass over the name, and fills them in another. */
    char *copy = copy_or_exit(name);
    bool done = demangle_within_limits(scratch, copy);
    free(copy);
    return done ? buffer_text(scratch) : name;
}

const char *end_demangling(void)
{
    bool gave_up = effort.gave_up;
    effort.way_out = NULL;
    effort.names = effort.ticks = 0;
    effort.gave_up = false;
    return gave_up ? "its names take too long to demangle, so the rest are shown as they are"
                   : NULL;
}
