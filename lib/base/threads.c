#include "base/threads.h"

#include <sched.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/resource.h>

/* Each thread maps for itself the libraries that it reads, and a library can have a gigabyte. */
#define ADDRESS_SPACE_FOR_A_THREAD (UINT64_C(4) << 30)

size_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

size_t threads_for(size_t jobs, size_t wanted)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    if (jobs <= 1)
        return 1;
    getrlimit(RLIMIT_AS, &limit);
    uint64_t room = MAX(MIN(limit.rlim_cur, SIZE_MAX) / ADDRESS_SPACE_FOR_A_THREAD, 1);
    wanted = wanted ? wanted : core_count();
    return (size_t)MIN(MIN(wanted, room), MIN(jobs, MOST_THREADS));
}
