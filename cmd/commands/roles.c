/* eltool roles: what check takes each file of a tree to be, and why. */
#include "commands/surveying.h"

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"role", .kind = COLUMN_WORD},
    {"host", .kind = COLUMN_TEXT},
    {"evidence", .kind = COLUMN_TEXT},
    {0},
};

/* A row of two paths and a sentence would not fit a terminal. */
static void put_role(struct buffer *out, const struct eltool_role *role, const char *word)
{
    struct buffer details = {0};
    put_format(out, "%-14s", word);
    put_styled(out, role->file, STYLE_BOLD);
    put_char(out, '\n');
    if (role->host)
        put_format(&details, "in %s: ", role->host);
    put(&details, role->evidence ? role->evidence : "");
    if (details.used) {
        put(out, "    ");
        put_wrapped(out, buffer_text(&details), "    ", 4);
    }
    buffer_release(&details);
}

static void list_role(const struct eltool_role *role, void *data)
{
    static const char *const words[] = {[ELTOOL_ROLE_PROGRAM] = "program",
                                        [ELTOOL_ROLE_LIBRARY] = "library",
                                        [ELTOOL_ROLE_PLUGIN] = "plugin",
                                        [ELTOOL_ROLE_UNREFERENCED] = "unreferenced"};
    struct table *table = data;
    if (wants_prose() && settings.selection.on_terminal)
        put_role(table->out, role, words[role->kind]);
    else
        table_row(table, (struct cell[]){text_cell(role->file), text_cell(words[role->kind]),
                                         text_cell(role->host), text_cell(role->evidence)});
}

static bool list_roles(struct eltool_target *target, void *data)
{
    struct eltool_error error;
    struct buffer out = {.drain = write_to_stdout, .colored = settings.colored};
    struct table table = {.selection = &settings.selection, .out = &out};
    (void)data;
    bool listed = eltool_checker_roles(checker, target, list_role, &table, &error);
    table_end(&table);
    table_release(&table);
    write_to_stdout(&out);
    buffer_release(&out);
    if (!listed)
        report_error(&error);
    return listed;
}

static int run(void)
{
    choose_view(settings.view);
    open_checker();
    /* With the rules about damage off, a damaged file is a failure and not a finding. */
    set_or_exit("disable", "all");
    set_or_exit("enable", "missing-library");
    struct outcome outcome = survey_files(list_roles, NULL);
    close_checkers();
    return outcome.status;
}

const struct command roles_command = {
    .name = "roles",
    .operands = "FILE...",
    .summary = "Which files are programs, libraries and plugins, and whose",
    .examples = "  eltool roles dist\n"
                "  eltool roles --format=tsv --root=image image | grep unreferenced\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | IGNORES_ENVIRONMENT | REPORTS_AT_END,
    .views =
        (const struct view[]){{NULL, columns, NULL, "role,file,host,evidence", check_file}, {0}},
    .main = run,
};
