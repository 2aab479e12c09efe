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

static int run(void)
{
    struct eltool_error error;
    choose_view(settings.view);
    struct eltool_checker *checker = open_checker();
    /* With the rules about damage off, a damaged file is a failure and not a finding. */
    set_or_exit(checker, "disable", "all");
    int status = survey_operands(checker, open_first_target());
    struct buffer out = {.drain = write_to_stdout, .colored = settings.colored};
    struct table table = {.selection = &settings.selection, .out = &out};
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &out);
    exit_unless(eltool_checker_roles(checker, NULL, list_role, &table, &error), &error);
    table_end(&table);
    table_release(&table);
    write_to_stdout(&out);
    buffer_release(&out);
    eltool_checker_close(checker);
    return status;
}

const struct command roles_command = {
    .name = "roles",
    .operands = "FILE...",
    .summary = "Which files are programs, libraries and plugins, and whose",
    .examples = "  eltool roles dist\n"
                "  eltool roles --format=tsv --root=image image | grep unreferenced\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | IGNORES_ENVIRONMENT,
    .views = (const struct view[]){{NULL, columns, NULL, "role,file,host,evidence", NULL}, {0}},
    .main = run,
};
