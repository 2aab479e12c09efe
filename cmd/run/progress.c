/* A count of the files that are done, on a terminal, once a scan has taken a second. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "run/job.h"

static bool wanted, visible;
static double due;

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void start_progress(void)
{
    wanted = isatty(STDERR_FILENO);
    due = wanted ? seconds() + 1 : 0;
}

void show_progress(size_t done, size_t count, bool more_to_come)
{
    if (!wanted || seconds() < due)
        return;
    char line[64];
    snprintf(line, sizeof line, "\r%zu of %zu%s files\033[K", done, count, more_to_come ? "+" : "");
    tell(line);
    visible = true;
    due = seconds() + 0.1;
}

void hide_progress(void)
{
    if (visible)
        tell("\r\033[K");
    visible = false;
}
