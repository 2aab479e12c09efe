/* Working on an artifact's files side by side, each thread with a target of its own. */
#include <pthread.h>
#include <stdatomic.h>

#include "artifact/artifact.h"

struct tasks {
    struct artifact *artifact;
    task *work;
    void *data;
    size_t count;
    atomic_size_t next, helpers;
};

static void take_tasks(struct tasks *tasks, struct eltool_target *target)
{
    for (size_t index; (index = tasks->next++) < tasks->count;)
        tasks->work(tasks->data, target, index);
}

static void *help(void *data)
{
    struct tasks *tasks = data;
    struct eltool_target **targets = tasks->artifact->targets, **own = &targets[++tasks->helpers];
    struct eltool_error ignored;
    if (!*own)
        *own = copy_target(targets[0], &ignored);
    if (*own)
        take_tasks(tasks, *own);
    return NULL;
}

/* A thread that cannot be started, or gets no target, only makes the work slower. */
void on_all_threads(struct artifact *artifact, size_t count, task *work, void *data)
{
    struct tasks tasks = {artifact, work, data, .count = count};
    pthread_t helpers[MOST_THREADS];
    size_t wanted = threads_for(count, artifact->threads) - 1, started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, help, &tasks) == 0)
        started++;
    take_tasks(&tasks, artifact->targets[0]);
    while (started)
        pthread_join(helpers[--started], NULL);
}
