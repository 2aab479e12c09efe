#include "run/job.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static _Thread_local volatile sig_atomic_t has_shrunk_here;
static atomic_bool has_shrunk;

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

void exit_unless(bool succeeded, const struct eltool_error *error)
{
    if (succeeded)
        return;
    report_error(error);
    exit(EXIT_TROUBLE);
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

static bool job_check_opened(struct job *job, bool opened)
{
    job->answered = opened;
    if (!opened && blames_host(job))
        return false;
    return (opened || !job->walked || job->error.status != ELTOOL_WRONG_KIND) &&
           job_check(job, opened);
}

bool job_open_file(struct job *job)
{
    if (settings.pid)
        usage_error("--pid goes with the views of a whole process, such as symbols --bindings");
    job->file = eltool_file_open(job->target, job->path, &job->error);
    if (job->file && job->walked && eltool_file_kind(job->file) > ELTOOL_KIND_LIBRARY)
        return false;
    return job_check_opened(job, job->file);
}

bool job_open_process(struct job *job)
{
    job->process = settings.pid ? eltool_process_open_running(job->target, &job->error)
                                : eltool_process_open(job->target, job->path, &job->error);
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
 * Reading a mapped file beyond its end raises SIGBUS, on the library's threads too. The library
 * copes with a file that is overwritten, so a page of zeros takes the place of the lost page.
 */
static void replace_page(int number, siginfo_t *cause, void *context)
{
    size_t size = (size_t)getpagesize();
    char *page = (char *)cause->si_addr - (uintptr_t)cause->si_addr % size;
    (void)context;
    has_shrunk_here = true;
    has_shrunk = true;
    if (cause->si_code == BUS_ADRERR &&
        mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void catch_shrinking_files(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO},
              NULL);
}

bool has_any_file_shrunk(void)
{
    return has_shrunk;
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
    settings.view->run(job);
    table_end(&job->table);
    if (has_shrunk_here) {
        has_shrunk_here = false;
        job_note(job, "it or one of its libraries shrank while it was being read; try again");
        job_raise(job, EXIT_TROUBLE);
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
