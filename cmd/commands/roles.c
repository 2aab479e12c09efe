/* eltool roles: what check takes each file of a tree to be, and why. */
#include "commands/surveying.h"

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"role", .kind = COLUMN_WORD},
    {"host", .kind = COLUMN_TEXT},
    {"evidence", .kind = COLUMN_TEXT},
    {0},
};

static void list_role(const struct eltool_role *role, void *table)
{
    static const char *const words[] = {[ELTOOL_ROLE_PROGRAM] = "program",
                                        [ELTOOL_ROLE_LIBRARY] = "library",
                                        [ELTOOL_ROLE_PLUGIN] = "plugin",
                                        [ELTOOL_ROLE_UNREFERENCED] = "unreferenced"};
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
