#include "run/job.h"

#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

static _Thread_local sigjmp_buf *way_out;

static bool complete_target(struct eltool_target *target, struct eltool_error *error)
{
    for (size_t i = 0; i < settings.overlays.count; i++)
        if (!eltool_target_add_overlay(target, settings.overlays.items[i], error))
            return false;
    for (size_t i = 0; i < settings.dlopens.count; i++) {
        const struct dlopen_option *option = &settings.dlopens.items[i];
        if (!eltool_target_add_dlopen(target, option->library, option->flags, error))
            return false;
    }
    return true;
}

struct eltool_target *open_target(struct eltool_error *error)
{
    struct eltool_target *target = eltool_target_open(&settings.target, error);
    if (!target || complete_target(target, error))
        return target;
    eltool_target_close(target);
    return NULL;
}

void job_raise(struct job *job, enum exit_status status)
{
    job->status = MAX(job->status, (int)status);
}

void job_note(struct job *job, const char *format, ...)
{
    char message[sizeof job->error.path + sizeof job->error.message + 64];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    put_message(job->messages, job->path, message);
}

static const char *explained(struct buffer *text, const struct eltool_error *error, bool typed)
{
    put(text, error->message);
    if (error->offset != ELTOOL_NO_OFFSET)
        put_format(text, " (at offset %#" PRIx64 ")", error->offset);
    if (typed && error->system_error == ENOENT)
        put_file_hint(text, error->path);
    return buffer_text(text);
}

void report_error(const struct eltool_error *error)
{
    struct buffer text = {0};
    hide_progress();
    complain(error->path, "%s", explained(&text, error, true));
    buffer_release(&text);
}

bool job_check(struct job *job, bool succeeded)
{
    const struct eltool_error *error = &job->error;
    struct buffer text = {0};
    if (succeeded)
        return true;
    bool elsewhere = *error->path && strcmp(error->path, job->path) != 0;
    job_note(job, "%s%s%s", elsewhere ? error->path : "", elsewhere ? ": " : "",
             explained(&text, error, !job->walked));
    buffer_release(&text);
    job_raise(job, EXIT_TROUBLE);
    return false;
}

static bool is_a_host(const char *path)
{
    for (size_t i = 0; i < settings.hosts.count; i++)
        if (!strcmp(path, settings.hosts.items[i]))
            return true;
    return false;
}

/* Every file fails for a bad host in the same way, so that is told once. */
static bool blames_host(struct job *job)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!is_a_host(job->error.path) || !strcmp(job->path, job->error.path))
        return false;
    if (!atomic_flag_test_and_set(&told))
        report_error(&job->error);
    job_raise(job, EXIT_TROUBLE);
    return true;
}

bool job_check_opened(struct job *job, bool opened)
{
    job->answered = opened;
    if (!opened && blames_host(job))
        return false;
    return (opened || !job->walked || job->error.status != ELTOOL_WRONG_KIND) &&
           job_check(job, opened);
}

bool job_open_file(struct job *job)
{
    job->file = eltool_file_open(job->target, job->path, &job->error);
    if (job->file && job->walked && eltool_file_kind(job->file) > ELTOOL_KIND_LIBRARY)
        return false;
    return job_check_opened(job, job->file);
}

bool job_open_process(struct job *job)
{
    job->process = eltool_process_open(job->target, job->path, &job->error);
    if (!job_check_opened(job, job->process))
        return false;
    job->info = eltool_process_info(job->process);
    if (settings.target.host && !job->info->host && !job->walked)
        job_note(job, "is a program, which no host can open, so it is taken to be run");
    return true;
}

static void note_problem(const struct eltool_problem *problem, void *data)
{
    struct job *job = data;
    bool other = problem->object != job->info->file;
    job_note(job, "%s%s%s; %s", other ? problem->object->path : "", other ? " " : "",
             problem->message, problem->advice);
    if (problem->fatal)
        job_raise(job, EXIT_NO);
}

void job_note_problems(struct job *job)
{
    job_check(job, eltool_process_problems(job->process, note_problem, job, &job->error));
}

bool job_start_process(struct job *job)
{
    if (!job_open_process(job))
        return false;
    job_heading(job);
    return true;
}

void job_finish_process(struct job *job, bool answered)
{
    if (job_check(job, answered))
        job_note_problems(job);
    if (job->info->kind == ELTOOL_KIND_STATIC_PROGRAM && !job->walked)
        job_note(job, "is statically linked, so no dynamic loader takes part");
}

void job_heading(struct job *job)
{
    if (!job->many || !format_is("text"))
        return;
    job->table.heading = job->path;
    if (wants_prose() && !settings.view->text_columns)
        table_put_heading(&job->table);
}

struct cell job_member_cell(struct job *job, const char *member)
{
    /* Text leaves this column out, and starts a table for each member instead. */
    size_t start = strlen(job->path) + 1, length = strlen(member);
    if (job->label.used == start + length + 1 && !memcmp(job->label.data + start, member, length))
        return text_cell(job->label.data);
    job->label.used = 0;
    put_format(&job->label, "%s(%s)", job->path, member);
    const char *label = buffer_text(&job->label);
    if (wants_prose()) {
        table_end(&job->table);
        table_put_heading(&job->table);
        job->table.heading = label;
    }
    return text_cell(label);
}

/*
 * Reading a mapped file beyond its end raises SIGBUS. The library reads none while it holds a lock,
 * so it can be left.
 */
static void leave_job(int number)
{
    static const char message[] = "eltool: a file shrank while it was being read; try again\n";
    (void)number;
    if (way_out)
        siglongjmp(*way_out, 1);
    tell(message);
    _exit(EXIT_TROUBLE);
}

void catch_shrinking_files(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = leave_job, .sa_flags = SA_NODEFER}, NULL);
}

static bool run_guarded(struct job *job)
{
    sigjmp_buf jump;
    if (sigsetjmp(jump, 0)) {
        way_out = NULL;
        return false;
    }
    way_out = &jump;
    settings.view->run(job);
    table_end(&job->table);
    way_out = NULL;
    return true;
}

static void recover(struct job *job)
{
    job->table.held.used = 0;
    job->table.out = job->out;
    table_end(&job->table);
    while (job->out->used && job->out->data[job->out->used - 1] != '\n')
        job->out->used--;
    job_note(job, "it or one of its libraries shrank while it was being read; try again");
    job_raise(job, EXIT_TROUBLE);
}

static void close_last_file(struct job *job)
{
    eltool_file_close(job->file);
    eltool_process_close(job->process);
    job->file = NULL;
    job->process = NULL;
}

void run_job(struct job *job, const struct input *input)
{
    close_last_file(job);
    job->path = input->path;
    job->walked = input->walked;
    job->status = EXIT_YES;
    job->answered = false;
    job->label.used = 0;
    job->table.out = job->out;
    job->table.heading = NULL;
    if (input->failure) {
        job_note(job, "%s", strerror(input->failure));
        job_raise(job, EXIT_TROUBLE);
        return;
    }
    if (input->error) {
        job->error = *input->error;
        job_check(job, false);
        return;
    }
    if (!job->target)
        job->target = open_target(&job->error);
    if (!job_check(job, job->target))
        return;
    if (!run_guarded(job)) {
        recover(job);
        close_last_file(job);
        /* What the target remembers may be half read. */
        eltool_target_close(job->target);
        job->target = NULL;
    }
    const char *complaint = end_demangling();
    if (complaint) {
        job_note(job, "%s", complaint);
        job_raise(job, EXIT_TROUBLE);
    }
}
