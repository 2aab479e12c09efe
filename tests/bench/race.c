/*
 * race ROUNDS COMMAND... [:: COMMAND...]...
 *
 * Runs the commands in turn, so that a change in the machine's load meets all of them alike, and
 * prints for each its median milliseconds, its peak MiB and its name. The first round only warms
 * up.
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_RUNNERS = 8,
    MOST_ROUNDS = 1000
};

struct runner {
    char **words;
    double milliseconds[MOST_ROUNDS + 1];
    long peak_kib;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double time_once(struct runner *runner, const posix_spawn_file_actions_t *silence)
{
    struct rusage usage;
    pid_t child;
    int status;
    double start = now();
    if (!runner->words[0])
        errx(2, "a command is empty");
    if (posix_spawnp(&child, runner->words[0], silence, NULL, runner->words, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || WIFSIGNALED(status))
        errx(2, "%s did not run to its end", runner->words[0]);
    runner->peak_kib = MAX(runner->peak_kib, usage.ru_maxrss);
    return now() - start;
}

static size_t read_runners(char **words, struct runner *runners)
{
    size_t count = 0;
    while (*words) {
        if (count == MOST_RUNNERS)
            errx(2, "at most %d commands can race", MOST_RUNNERS);
        runners[count++].words = words;
        while (*words && strcmp(*words, "::") != 0)
            words++;
        if (*words)
            *words++ = NULL;
    }
    return count;
}

static int by_time(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int count, char **words)
{
    static struct runner runners[MOST_RUNNERS];
    size_t rounds = count > 2 ? strtoul(words[1], NULL, 10) : 0;
    if (!rounds || rounds > MOST_ROUNDS)
        errx(2, "usage: race ROUNDS COMMAND... [:: COMMAND...]...");
    struct runner *end = runners + read_runners(words + 2, runners);

    posix_spawn_file_actions_t silence;
    posix_spawn_file_actions_init(&silence);
    posix_spawn_file_actions_addopen(&silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&silence, STDOUT_FILENO, STDERR_FILENO);
    for (size_t round = 0; round <= rounds; round++)
        for (struct runner *runner = runners; runner < end; runner++)
            runner->milliseconds[round] = time_once(runner, &silence);

    for (struct runner *runner = runners; runner < end; runner++) {
        qsort(runner->milliseconds + 1, rounds, sizeof(double), by_time);
        printf("%.2f %ld %s\n", runner->milliseconds[1 + rounds / 2], runner->peak_kib / 1024,
               basename(runner->words[0]));
    }
    return 0;
}
