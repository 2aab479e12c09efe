/* eltool load: the one command that runs the file. */
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "commands/commands.h"
#include "eltool_exec.h"

static const char *function;
static uint64_t copies, timeout;
static bool threads;
static struct strings private_libraries;

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},     {"copy", .kind = COLUMN_COUNT},
    {"step", .kind = COLUMN_WORD},     {"object", .kind = COLUMN_PATH},
    {"symbol", .kind = COLUMN_SYMBOL}, {"result", .kind = COLUMN_SIGNED_COUNT},
    {"failure", .kind = COLUMN_TEXT},  {0},
};

static const char *const stages[] = {[ELTOOL_STAGE_LOAD] = "load",
                                     [ELTOOL_STAGE_RELOCATE] = "relocate",
                                     [ELTOOL_STAGE_CONSTRUCTOR] = "constructor",
                                     [ELTOOL_STAGE_CALL] = "call",
                                     [ELTOOL_STAGE_DESTRUCTOR] = "destructor"};

struct report {
    const char *path;
    struct buffer out, messages;
    struct table table;
    int status;
};

static void put_failure(struct report *report, const struct eltool_trial_event *event)
{
    struct buffer text = {0};
    const char *symbol =
        event->symbol ? cell_text(&report->table, COLUMN_SYMBOL, event->symbol) : NULL;
    bool other = strcmp(event->object, report->path) != 0;
    if (copies > 1)
        put_format(&text, "copy %u: ", event->copy);
    put(&text, event->failure);
    if (event->stage == ELTOOL_STAGE_CALL)
        put_format(&text, " in the call of %s", symbol);
    else if (event->stage != ELTOOL_STAGE_LOAD)
        put_format(&text, " in %s %s%s%s of %s", symbol ? "the" : "a",
                   event->stage == ELTOOL_STAGE_RELOCATE ? "resolver" : stages[event->stage],
                   symbol ? " " : "", symbol ? symbol : "",
                   other ? event->object : last_name(event->object));
    put_message(&report->messages, report->path, buffer_text(&text));
    buffer_release(&text);
}

static void put_success(struct report *report, const struct eltool_trial_event *event)
{
    struct buffer *out = &report->out;
    put_name(out, report->path);
    if (copies > 1)
        put_format(out, ": copy %u", event->copy);
    put(out, ": ");
    if (event->returned) {
        put_name(out, cell_text(&report->table, COLUMN_SYMBOL, event->symbol));
        put_format(out, " returned %d\n", event->result);
    } else {
        put(out, "loaded\n");
    }
}

static void take_event(const struct eltool_trial_event *event, void *data)
{
    struct report *report = data;
    if (event->failure || event->result)
        report->status = EXIT_NO;
    if (event->failure)
        put_failure(report, event);
    if (!wants_prose())
        table_row(&report->table,
                  (struct cell[]){text_cell(report->path), number_cell(event->copy),
                                  text_cell(stages[event->stage]), text_cell(event->object),
                                  text_cell(event->symbol),
                                  number_if(event->returned, (uint64_t)event->result),
                                  text_cell(event->failure)});
    else if (!event->failure)
        put_success(report, event);
}

/* The library's output must not get between the rows that a script reads. */
static bool try_apart(struct eltool_plan *plan, struct report *report, struct eltool_error *error)
{
    strings_add(&settings.operands, NULL);
    struct eltool_trial_options options = {
        sizeof options,   function,          settings.operands.items + 1,
        (unsigned)copies, (unsigned)timeout, threads};
    int output = wants_prose() ? -1 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    bool tried = eltool_trial_run(plan, &options, take_event, report, error);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    return tried;
}

static void note_dlopen(const struct eltool_binding *binding, void *uses_dlopen)
{
    *(bool *)uses_dlopen |= !strcmp(binding->symbol, "dlopen");
}

struct soname_match {
    const char *glob;
    bool matches;
};

static void match_soname(const struct eltool_entry *entry, void *data)
{
    struct soname_match *match = data;
    match->matches |= entry->kind == ELTOOL_ENTRY_SONAME && !fnmatch(match->glob, entry->value, 0);
}

static bool soname_matches(const char *path, const char *glob)
{
    struct eltool_error error;
    struct soname_match match = {glob, .matches = false};
    struct eltool_file *file = path ? eltool_file_open(NULL, path, &error) : NULL;
    if (file)
        eltool_file_entries(file, match_soname, &match, &error);
    eltool_file_close(file);
    return match.matches;
}

static bool loads_a_match(const struct eltool_process *process, const char *glob)
{
    const struct eltool_object *object = eltool_process_info(process)->objects;
    for (; object; object = object->next)
        if (!fnmatch(glob, last_name(object->name), 0) || soname_matches(object->path, glob))
            return true;
    return false;
}

/* Where something can call dlopen, a glob may be meant for a library that comes later. */
static void doubt_private_globs(const char *path)
{
    struct eltool_error error;
    struct eltool_target *target = eltool_target_open(&settings.target, &error);
    struct eltool_process *process = target ? eltool_process_open(target, path, &error) : NULL;
    bool uses_dlopen = false;
    if (process && eltool_process_bindings(process, note_dlopen, &uses_dlopen, &error) &&
        !uses_dlopen)
        for (const char *const *glob = private_libraries.items; *glob; glob++)
            if (!loads_a_match(process, *glob))
                complain(path,
                         "warning: needs no library whose name matches --private=%s; "
                         "`eltool needed` lists their names",
                         *glob);
    eltool_process_close(process);
    eltool_target_close(target);
}

static int run(void)
{
    choose_view(settings.view);
    if (!settings.operands.count)
        usage_error("name a library, as in: eltool load plugin.so");
    if (settings.operands.count > 1 && !function)
        usage_error("load takes one library; further words are the argv of --call");
    if (threads && !function)
        usage_error("--threads goes with --call, which names what each thread runs");
    strings_add(&private_libraries, NULL);
    struct eltool_error error;
    struct report report = {.path = settings.operands.items[0],
                            .out.colored = settings.colored,
                            .table = {.selection = &settings.selection, .out = &report.out}};
    struct eltool_plan_options options = {sizeof options, settings.target.library_path,
                                          private_libraries.items};
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &report.out);
    struct eltool_plan *plan = eltool_plan_open(report.path, &options, &error);
    if (plan && *private_libraries.items)
        doubt_private_globs(report.path);
    if (!plan || !try_apart(plan, &report, &error)) {
        report_error(&error);
        report.status = error.status == ELTOOL_REFUSED || error.status == ELTOOL_NOT_FOUND
                            ? EXIT_NO
                            : EXIT_TROUBLE;
    }
    eltool_plan_close(plan);
    table_end(&report.table);
    table_release(&report.table);
    write_to_stdout(&report.out);
    write_to_stderr(&report.messages);
    buffer_release(&report.out);
    buffer_release(&report.messages);
    return report.status;
}

const struct command load_command = {
    .name = "load",
    .operands = "LIBRARY [-- ARGV...]",
    .summary = "Try a library in a child process. This runs its code",
    .examples = "  eltool load plugins/hello.so\n"
                "  eltool load --call=self_test --copies=8 plugins/hello.so -- self_test -v\n",
    .traits = HAS_ROWS,
    .options =
        (const struct option_spec[]){
            {"call", "FUNCTION", "run int FUNCTION(argc, argv) in each copy", .text = &function},
            {"copies", "N", "load this many private copies (default: 1)", .number = &copies},
            {"threads", NULL, "make the calls at the same time", .flag = &threads},
            {"private", "GLOB", "each copy gets its own of these libraries too",
             .list = &private_libraries},
            {"timeout", "SECONDS", "give up after this (default: 10)", .number = &timeout},
            {"library-path", "LIST", "as LD_LIBRARY_PATH", .text = &settings.target.library_path},
            {0}},
    .views = (const struct view[]){{.columns = columns}, {0}},
    .main = run,
};
