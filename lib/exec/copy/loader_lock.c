/*
 * No function takes the loader's lock for its caller, but dlsym holds the lock while it runs the
 * resolver of an IFUNC. So a memfd library exports an IFUNC whose resolver does the work.
 */
#include "exec/copy/loader_lock.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "exec/copy/memfd_library.h"

#define IFUNC_NAME "eltool_with_loader_lock"

struct job {
    void (*work)(void *data);
    void *data;
    bool is_done;
};

static void *_Atomic handle; /* of the memfd library, which stays */
static _Thread_local struct job *next_job;

/*
 * No thread waits for this mutex while the loader's lock is held around it. The mutex shows the
 * order of the jobs to a race detector, and is the only guard where there is no memfd library.
 * A constructor can then deadlock with a job that waits for the loader.
 */
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void *do_next_job(void)
{
    struct job *job = next_job;
    pthread_mutex_lock(&mutex);
    job->work(job->data);
    pthread_mutex_unlock(&mutex);
    job->is_done = true;
    return NULL;
}

/* With pthread_once a constructor could wait for a thread that is waiting for the loader. */
void prepare_loader_lock(void)
{
    struct memfd_contents contents = {.ifunc_name = IFUNC_NAME, .resolver = do_next_job};
    struct memfd_library library;
    void *none = NULL;
    if (!handle && open_memfd_library(&library, &contents) &&
        !atomic_compare_exchange_strong(&handle, &none, library.handle))
        close_memfd_library(&library);
}

void with_loader_lock(void (*work)(void *data), void *data)
{
    struct job job = {work, .data = data};
    next_job = &job;
    (void)(handle ? dlsym(handle, IFUNC_NAME) : do_next_job());
    next_job = NULL;
    /* dlsym catches what should be fatal: the failure of a shared library's lazy slot. */
    if (!job.is_done)
        exit_for_lookup_error("%s", dlerror());
}

void exit_for_lookup_error(const char *format, ...)
{
    struct arena arena = {0};
    va_list values;
    va_start(values, format);
    dprintf(STDERR_FILENO, "%s: symbol lookup error: %s\n", program_invocation_name,
            arena_vprintf(&arena, format, values));
    va_end(values);
    _exit(127);
}

/* The thread that held the mutex may not exist in a child of fork. */
static void renew_mutex(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, renew_mutex);
}
