/* How many files or bytes are done, on a terminal, once the work has taken a second. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "run/job.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool wanted, visible;
static double due;

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void show_count(uint64_t done, uint64_t total, const char *unit)
{
    char line[96];
    pthread_mutex_lock(&lock);
    if (seconds() >= due) {
        snprintf(line, sizeof line, "\r%" PRIu64 " of %" PRIu64 "%s\033[K", done, total, unit);
        tell(line);
        visible = true;
        due = seconds() + 0.1;
    }
    pthread_mutex_unlock(&lock);
}

static void show_bytes(const struct eltool_progress *progress, void *data)
{
    (void)data;
    if (progress->total >> 20 >= 10)
        show_count(progress->done >> 20, progress->total >> 20, " MiB");
    else
        show_count(progress->done >> 10, progress->total >> 10, " KiB");
}

static void show_files(const struct eltool_progress *progress, void *data)
{
    (void)data;
    show_progress(progress->done, progress->total, progress->is_growing);
}

void start_progress(void)
{
    wanted = isatty(STDERR_FILENO);
    due = wanted ? seconds() + 1 : 0;
    settings.target.progress = wanted ? show_bytes : NULL;
    settings.target.file_progress = wanted && settings.command->main ? show_files : NULL;
}

void show_progress(size_t done, size_t count, bool more_to_come)
{
    if (wanted)
        show_count(done, count, more_to_come ? "+ files" : " files");
}

void hide_progress(void)
{
    pthread_mutex_lock(&lock);
    if (visible)
        tell("\r\033[K");
    visible = false;
    pthread_mutex_unlock(&lock);
}
