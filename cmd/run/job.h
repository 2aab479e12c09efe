/* The work on one file. Jobs run on many threads, and their output appears in the files' order. */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include "run/operands.h"

struct job {
    const char *path;
    bool walked, many;
    int status;
    bool answered; /* the file was of a kind that the command reads */

    struct buffer *out, *messages;
    struct table table;
    struct eltool_target *target;
    struct eltool_error error;

    /* Closed when the next job starts. */
    struct eltool_file *file;
    struct eltool_process *process;
    const struct eltool_process_info *info;
    struct buffer label;
};

/* scheduler.c */
struct outcome {
    int status;
    size_t answered;
};

struct outcome run_jobs(void);

void complain_if_none(struct outcome outcome);

/* root_hints.c. Exits if it fails, and comes before the others and before any thread is started. */
struct eltool_target *open_first_target(void);
void warn_about_operand(struct eltool_target *target, const char *path);
/* The path for a file that the program opens itself, with links kept in the root. May exit. */
const char *path_for_option(struct eltool_target *target, const char *path);
/* For people: under a relative root, from that as it was typed. */
void put_short_path(struct buffer *out, const char *path);

/* progress.c */
double seconds(void);
void start_progress(void);
void show_progress(size_t done, size_t count, bool more_to_come);
void hide_progress(void);

/* job.c */
struct eltool_target *open_target(struct eltool_error *error);
void catch_shrinking_files(void);
/* On any thread, and whether or not a job has told of that. */
bool has_any_file_shrunk(void);
void run_job(struct job *job, const struct input *input);
/* These report their own failure, unless the file is one that a walk passes over. */
bool job_open_file(struct job *job);
bool job_open_process(struct job *job);
/* Reports job->error if the call failed, and passes its result on. */
bool job_check(struct job *job, bool succeeded);
void job_raise(struct job *job, enum exit_status status);
__attribute__((format(printf, 2, 3))) void job_note(struct job *job, const char *format, ...);
/* Says on standard error why the process would not load. */
void job_note_problems(struct job *job);
/* The two ends of a view that asks a process one question. */
bool job_start_process(struct job *job);
void job_finish_process(struct job *job, bool answered);
/* Starts the text about one file among many. A table's heading waits for the first row. */
void job_heading(struct job *job);
struct cell job_member_cell(struct job *job, const char *member);
void report_error(const struct eltool_error *error);
void exit_unless(bool succeeded, const struct eltool_error *error);

/* The `file` column: the path, or PATH(MEMBER). */
static inline struct cell job_file_cell(struct job *job, const char *member)
{
    return member ? job_member_cell(job, member) : text_cell(job->path);
}

static inline struct cell object_cell(const struct eltool_object *object)
{
    return text_cell(object ? object->path : NULL);
}

#endif
