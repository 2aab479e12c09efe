/* eltool needed: which libraries load, in what order, and how each is found. */
#include "commands/commands.h"

static const char *why;
static bool with_optional, with_runtime;

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"name", .kind = COLUMN_TEXT},
    {"path", .kind = COLUMN_TEXT},
    {"found_by", .kind = COLUMN_WORD, .repeats = true},
    {"needed_by", .kind = COLUMN_TEXT},
    {"kind", .kind = COLUMN_WORD},
    {"evidence", .kind = COLUMN_WORD},
    {"state", .kind = COLUMN_WORD},
    {0},
};

struct listing {
    struct job *job;
    const struct eltool_object *object;
};

static void list_optional(const struct eltool_optional *optional, void *data)
{
    const struct listing *listing = data;
    table_row(&listing->job->table,
              (struct cell[]){text_cell(listing->job->path), text_cell(optional->name),
                              text_cell(optional->path),
                              text_cell(found_by_word(optional->found_by)),
                              object_cell(listing->object), text_cell("optional"), ABSENT, ABSENT});
}

static void list_runtime(const struct eltool_runtime *library, void *data)
{
    struct job *job = data;
    table_row(&job->table,
              (struct cell[]){text_cell(job->path), text_cell(library->name),
                              text_cell(library->path), text_cell(found_by_word(library->found_by)),
                              text_cell(library->needed_by), text_cell("runtime"),
                              text_cell(evidence_word(library->evidence)), ABSENT});
}

static void list_objects(struct job *job)
{
    static const char *const kinds[] = {
        [ELTOOL_NEED_NEEDED] = "needed",           [ELTOOL_NEED_FILTER] = "filter",
        [ELTOOL_NEED_AUXILIARY] = "auxiliary",     [ELTOOL_NEED_PRELOAD] = "preload",
        [ELTOOL_NEED_INTERPRETER] = "interpreter", [ELTOOL_NEED_DLOPEN] = "dlopen"};
    struct name_set missing = {0};
    for (const struct eltool_object *object = job->info->objects; object; object = object->next) {
        /* The program has a row only to tell that it is stale. */
        bool is_program = !object->needed_by || object == job->info->file;
        if (is_program && object->state <= ELTOOL_STATE_CURRENT)
            continue;
        /* Several objects can miss one library, which still has one row. */
        if (object->path || name_set_add(&missing, object->name))
            table_row(&job->table,
                      (struct cell[]){text_cell(job->path), text_cell(object->name),
                                      object_cell(object),
                                      text_cell(found_by_word(object->found_by)),
                                      object_cell(object->needed_by),
                                      text_cell(is_program ? "program" : kinds[object->need_kind]),
                                      ABSENT, text_cell(state_word(object->state))});
    }
    name_set_release(&missing);
    for (const struct eltool_object *object = job->info->objects; with_optional && object;
         object = object->next)
        job_check(job, eltool_process_optionals(job->process, object, list_optional,
                                                &(struct listing){job, object}, &job->error));
}

static void run_plain(struct job *job)
{
    if (!job_open_process(job))
        return;
    if (wants_prose()) {
        put_tree(job, false);
        if (with_runtime)
            put_runtime(job);
        return;
    }
    if (format_is("dot")) {
        put_graph(job);
    } else {
        job_heading(job);
        list_objects(job);
        if (with_runtime)
            visit_runtime(job, list_runtime, job);
    }
    job_note_problems(job);
}

static void list_entry(const struct eltool_entry *entry, void *data)
{
    static const char *const words[] = {
        [ELTOOL_ENTRY_NEEDED] = "needed",       [ELTOOL_ENTRY_FILTER] = "filter",
        [ELTOOL_ENTRY_AUXILIARY] = "auxiliary", [ELTOOL_ENTRY_INTERPRETER] = "interpreter",
        [ELTOOL_ENTRY_SONAME] = "soname",       [ELTOOL_ENTRY_RPATH] = "rpath",
        [ELTOOL_ENTRY_RUNPATH] = "runpath"};
    struct job *job = data;
    if (entry->kind <= ELTOOL_ENTRY_AUXILIARY || wants_prose())
        table_row(&job->table, (struct cell[]){text_cell(job->path), text_cell(entry->value),
                                               ABSENT, ABSENT, text_cell(job->path),
                                               text_cell(words[entry->kind]), ABSENT, ABSENT});
}

static void run_direct(struct job *job)
{
    if (!job_open_file(job))
        return;
    job_heading(job);
    if (eltool_file_kind(job->file) == ELTOOL_KIND_STATIC_PROGRAM && wants_prose())
        put(job->out, "statically linked\n");
    job_check(job, eltool_file_entries(job->file, list_entry, job, &job->error));
}

static const struct column attempt_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"name", .kind = COLUMN_TEXT},
    {"path", .kind = COLUMN_TEXT},
    {"found_by", .kind = COLUMN_WORD},
    {"needed_by", .kind = COLUMN_TEXT},
    {"list_owner", .kind = COLUMN_TEXT},
    {"outcome", .kind = COLUMN_WORD},
    {"reason", .kind = COLUMN_TEXT},
    {0},
};

static void list_attempt(const struct eltool_attempt *attempt, void *data)
{
    static const char *const outcomes[] = {[ELTOOL_OUTCOME_TAKEN] = "taken",
                                           [ELTOOL_OUTCOME_ABSENT] = "absent",
                                           [ELTOOL_OUTCOME_PASSED_OVER] = "passed-over",
                                           [ELTOOL_OUTCOME_FATAL] = "fatal"};
    const struct listing *listing = data;
    table_row(&listing->job->table,
              (struct cell[]){text_cell(listing->job->path), text_cell(listing->object->name),
                              text_cell(attempt->path), text_cell(found_by_word(attempt->list)),
                              object_cell(listing->object->needed_by),
                              object_cell(attempt->list_owner),
                              text_cell(outcomes[attempt->outcome]), text_cell(attempt->reason)});
}

static void run_explain(struct job *job)
{
    if (!job_open_process(job))
        return;
    if (wants_prose()) {
        put_tree(job, true);
        return;
    }
    job_heading(job);
    for (const struct eltool_object *object = job->info->objects; object; object = object->next)
        if (!job_check(job, eltool_process_attempts(job->process, object, list_attempt,
                                                    &(struct listing){job, object}, &job->error)))
            return;
    job_note_problems(job);
}

static const struct column why_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"path", .kind = COLUMN_TEXT},
    {"object", .kind = COLUMN_TEXT},
    {"chain", .kind = COLUMN_TEXT},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT},
    {0},
};

/* In a folder most files do not load the library, which is worth saying only if none does. */
static _Atomic bool any_told;

static void run_why(struct job *job)
{
    if (job_open_process(job) && (tell_why(job, why) || !job->walked))
        any_told = true;
}

#define CONTRACT_COLUMNS "file,name,path,found_by,needed_by"

static int run(void)
{
    static const struct view of_running = {NULL, columns, CONTRACT_COLUMNS ",state", NULL,
                                           run_plain};
    choose_view(settings.pid && !settings.view->option ? &of_running : settings.view);
    if (with_runtime && format_is("dot"))
        usage_error("--runtime goes with text, tsv and json");
    struct outcome outcome = run_jobs();
    if (why && outcome.answered && !any_told)
        complain(NULL, "no file loads %s", why);
    return outcome.status;
}

const struct command needed_command = {
    .name = "needed",
    .operands = "FILE...",
    .summary = "Which libraries load, and how each is found",
    .examples = "  eltool needed /bin/ls\n"
                "  eltool needed --root=image image/usr/bin/app\n"
                "  eltool needed --format=tsv --columns=path /bin/ls\n"
                "  eltool needed --pid=1234\n"
                "  eltool check /bin/ls    # also looks for undefined symbols\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | READS_PROCESSES,
    .main = run,
    .own_formats = (const char *const[]){"dot", NULL},
    .options =
        (const struct option_spec[]){
            {"direct", NULL, .help = "FILE's own entries, without searching"},
            {"explain", NULL, .help = "every place tried, and why it was passed over"},
            {"why", "LIB", "what pulls LIB in, and the symbols taken from it", .text = &why},
            {"optional", NULL, "rows for the libraries in .note.dlopen too", .flag = &with_optional,
             .plain_view_only = true},
            {"runtime", NULL, "also what is probably opened at run time", .flag = &with_runtime,
             .plain_view_only = true},
            {0}},
    .views = (const struct view[]){{NULL, columns, CONTRACT_COLUMNS, NULL, run_plain},
                                   {"direct", columns, CONTRACT_COLUMNS, "kind,name", run_direct},
                                   {"explain", attempt_columns, NULL, NULL, run_explain},
                                   {"why", why_columns, NULL, NULL, run_why},
                                   {0}},
};
