#include "run/threads.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "run/command.h"

/* Each thread maps for itself the libraries that it reads, and one can have a gigabyte. */
#define ADDRESS_SPACE_FOR_A_THREAD (UINT64_C(4) << 30)

/*
 * An image is to be checked in 256 MiB, and a thread can take 100 for one process as large as
 * PyTorch's. That leaves room for two, or for one beside a very large index. Each file of the image
 * is a job, whether it is an ELF file or not.
 */
enum {
    MOST_JOBS_FOR_TWO_THREADS = 100000
};

static pthread_t helpers[MOST_THREADS];
static size_t helper_count;

static uint64_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

static uint64_t address_space(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return MIN(limit.rlim_cur, SIZE_MAX);
}

static uint64_t default_threads(size_t jobs)
{
    if (!settings.saves_memory)
        return core_count();
    return jobs > MOST_JOBS_FOR_TWO_THREADS ? 1 : MIN(core_count(), 2);
}

size_t threads_for(size_t jobs)
{
    if (jobs <= 1)
        return 1;
    uint64_t wanted = settings.jobs ? settings.jobs : default_threads(jobs);
    uint64_t room = MAX(address_space() / ADDRESS_SPACE_FOR_A_THREAD, 1);
    return (size_t)MIN(MIN(wanted, room), MIN(jobs, MOST_THREADS));
}

/* A thread that cannot be started only makes the run slower. */
void start_helpers(size_t count, void *(*work)(void *))
{
    while (helper_count < count && pthread_create(&helpers[helper_count], NULL, work, NULL) == 0)
        helper_count++;
}

void wait_for_helpers(void)
{
    while (helper_count)
        pthread_join(helpers[--helper_count], NULL);
}
