#include "commands/surveying.h"

#include <stdlib.h>

struct eltool_checker *checker;

static _Noreturn void exit_with(const struct eltool_error *error)
{
    report_error(error);
    exit(EXIT_TROUBLE);
}

void open_checker(void)
{
    struct eltool_error error;
    if (!(checker = eltool_checker_open(&error)))
        exit_with(&error);
}

void set_or_exit(const char *setting, const char *value)
{
    struct eltool_error error;
    if (!eltool_checker_set(checker, setting, value, &error))
        exit_with(&error);
}

void check_file(struct job *job)
{
    job_check_opened(job, eltool_checker_check(checker, job->target, job->path, &job->error));
}

static void note_operand(const char *path)
{
    if (*path)
        set_or_exit("tree", path);
}

struct outcome survey_files(void)
{
    struct eltool_error error;
    for (size_t i = 0; settings.hosts.count > 1 && i < settings.hosts.count; i++)
        set_or_exit("host", settings.hosts.items[i]);
    settings.note_operand = note_operand;
    struct outcome outcome = run_jobs();
    if (outcome.answered && !outcome.target && !(outcome.target = open_target(&error)))
        exit_with(&error);
    return outcome;
}
