/* Starting threads, each with a target of its own. */
#include <pthread.h>
#include <sched.h>
#include <sys/param.h>

#include "run/job.h"

static cpu_set_t cores; /* those that the process may use; empty if that is not known */
static thread_work *work;
static struct eltool_target *own_target;
static pthread_t helpers[MOST_THREADS];
static size_t helper_count;

size_t threads_for(size_t jobs)
{
    if (jobs > 1)
        sched_getaffinity(0, sizeof cores, &cores);
    size_t wanted = settings.jobs ? settings.jobs : (size_t)CPU_COUNT(&cores);
    return MAX(MIN(MIN(wanted, MOST_THREADS), jobs), 1);
}

static void *run_helper(void *target)
{
    sched_setaffinity(0, sizeof cores, &cores);
    /* Opening and reading are dearer with a shared table of descriptors, which no job needs.
     * ThreadSanitizer would take equal numbers for one descriptor. */
#ifndef SANITIZED
    unshare(CLONE_FILES);
#endif
    work(target);
    return NULL;
}

/* The kernel often queues a new thread behind its creator, for milliseconds of a short run. So a
 * helper is started on another core, and then left free to move. */
static bool start_helper(pthread_t *thread, struct eltool_target *target)
{
    pthread_attr_t attributes;
    cpu_set_t others = cores;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_attr_init(&attributes) != 0)
        return false;
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = pthread_create(thread, &attributes, run_helper, target) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* A thread that cannot be started only makes the run slower. */
void start_helpers(size_t count, thread_work *each)
{
    struct eltool_error ignored; /* a job that lacks a target opens one, or says why it cannot */
    struct eltool_target_options options = settings.target;
    work = each;
    options.sibling = own_target = eltool_target_open(&options, &ignored);
    for (; helper_count + 1 < count; helper_count++) {
        struct eltool_target *target = eltool_target_open(&options, &ignored);
        if (!start_helper(&helpers[helper_count], target)) {
            eltool_target_close(target);
            break;
        }
    }
}

void work_with_helpers(void)
{
    work(own_target);
    while (helper_count)
        pthread_join(helpers[--helper_count], NULL);
}
