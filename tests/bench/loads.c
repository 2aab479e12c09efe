/*
 * loads LIBRARY TWIN: the median microseconds to load the twin, which is the same library under
 * another name, with dlopen, with dlmopen, as a copy of a plan that is open, and as a copy of a new
 * plan. Each load has a child process of its own.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "eltool_exec.h"

enum way {
    DLOPEN,
    DLMOPEN,
    COPY,
    PLAN_AND_COPY,
    WAYS
};
enum {
    ROUNDS = 301
};

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void *load(enum way way, const char *path, struct eltool_plan *plan)
{
    struct eltool_error error;
    if (way == DLOPEN || way == DLMOPEN)
        return dlmopen(way == DLOPEN ? LM_ID_BASE : LM_ID_NEWLM, path, RTLD_NOW);
    if (way == PLAN_AND_COPY)
        plan = eltool_plan_open(path, NULL, &error);
    return plan ? eltool_copy_load(plan, NULL, &error) : NULL;
}

/* The first load opens the dependencies, and takes the page faults that follow a fork. */
static _Noreturn void time_load(enum way way, char **paths, double *time)
{
    struct eltool_error error;
    struct eltool_plan *plans[2] = {0};
    for (int i = 0; i < 2 && way == COPY; i++)
        plans[i] = eltool_plan_open(paths[i], NULL, &error);
    void *loaded = load(way, paths[0], plans[0]);
    double start = microseconds();
    loaded = loaded ? load(way, paths[1], plans[1]) : NULL;
    *time = microseconds() - start;
    _exit(!loaded);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    double(*times)[ROUNDS] =
        mmap(NULL, WAYS * sizeof *times, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 3 || times == MAP_FAILED)
        errx(2, "usage: loads LIBRARY TWIN");
    for (int round = 0; round < ROUNDS; round++) {
        for (enum way way = 0; way < WAYS; way++) {
            int status;
            if (fork() == 0)
                time_load(way, argv + 1, &times[way][round]);
            if (wait(&status) < 0 || status)
                errx(2, "cannot load %s", argv[1]);
        }
    }
    for (enum way way = 0; way < WAYS; way++) {
        qsort(times[way], ROUNDS, sizeof(double), compare);
        printf("%s%.0f", way ? " | " : "", times[way][ROUNDS / 2]);
    }
}
