/* eltool cuda-table: NVIDIA's cuGetProcAddress table, as C or as rows. */
#include "commands/commands.h"

static const char *driver, *toolkit, *compared, *output;
static bool builtin, labelled;
static uint64_t timeout;

static const struct column columns[] = {
    {"name", .kind = COLUMN_TEXT},
    {"per_thread", .kind = COLUMN_WORD},
    {"since", .kind = COLUMN_COUNT},
    {"symbol", .kind = COLUMN_TEXT},
    {0},
};

static const struct eltool_cuda_table *open_source(enum eltool_cuda_source source, const char *path,
                                                   struct eltool_error *error)
{
    struct eltool_cuda_options options = {sizeof options, source, path, (unsigned)timeout,
                                          eltool_target_open(&settings.target, error)};
    const struct eltool_cuda_table *table =
        options.target ? eltool_cuda_open(&options, error) : NULL;
    eltool_target_close(options.target);
    return table;
}

static const struct column change_columns[] = {
    {"name", .kind = COLUMN_TEXT},
    {"per_thread", .kind = COLUMN_WORD},
    {"since", .kind = COLUMN_COUNT},
    {"symbol", .kind = COLUMN_TEXT},
    {"other_symbol", .kind = COLUMN_TEXT},
    {"change", .kind = COLUMN_WORD},
    {0},
};

/* Only an absent driver leads to the built-in table. A driver that misbehaves is an error. */
static const struct eltool_cuda_table *open_table(struct eltool_error *error)
{
    if (toolkit)
        return open_source(ELTOOL_CUDA_TOOLKIT, toolkit, error);
    const struct eltool_cuda_table *table =
        open_source(builtin ? ELTOOL_CUDA_BUILTIN : ELTOOL_CUDA_DRIVER, driver, error);
    if (table || error->status != ELTOOL_NOT_FOUND ||
        !(table = open_source(ELTOOL_CUDA_BUILTIN, NULL, error)))
        return table;
    complain(NULL, "no NVIDIA driver was found, so this is the built-in table, from %s",
             table->source);
    return table;
}

static void list_rows(struct table *rows, const struct eltool_cuda_table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const struct eltool_cuda_row *row = table->rows[i];
        table_row(rows, (struct cell[]){text_cell(row->name), yes_or_no(row->per_thread),
                                        number_cell((uint64_t)row->since), text_cell(row->symbol)});
    }
}

/* The table's rows, or with another table what differs. */
static int put_rows(struct buffer *out, const struct eltool_cuda_table *table,
                    const struct eltool_cuda_table *other)
{
    struct table rows = {.selection = &settings.selection, .out = out};
    if (labelled)
        put_format(out, "# source: %s\n# newest-version: %d\n# refuses-newer: %s\n", table->source,
                   table->newest_version, table->refuses_newer ? "yes" : "no");
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, out);
    bool differs = other && list_cuda_changes(&rows, table, other);
    if (!other)
        list_rows(&rows, table);
    table_end(&rows);
    table_release(&rows);
    return differs ? EXIT_NO : EXIT_YES;
}

static void check_usage(void)
{
    if (!settings.format && !settings.columns && !compared)
        settings.format = "c";
    choose_view(settings.view);
    if (settings.operands.count)
        usage_error("cuda-table takes no file; did you mean --driver=%s?",
                    settings.operands.items[0]);
    if (!!driver + !!toolkit + builtin > 1)
        usage_error("name one source: --driver, --toolkit or --builtin");
    if (labelled && !format_is("tsv"))
        usage_error("--label goes with --format=tsv");
}

static int write_answer(const struct eltool_cuda_table *table,
                        const struct eltool_cuda_table *other)
{
    struct buffer out = {.colored = settings.colored && !output};
    int status = EXIT_YES;
    if (format_is("c"))
        put_cuda_source(&out, table);
    else if (format_is("h"))
        put_cuda_header(&out, table);
    else
        status = put_rows(&out, table, other);
    if (!save_output(output, &out))
        status = EXIT_TROUBLE;
    buffer_release(&out);
    return status;
}

static int run(void)
{
    struct eltool_error error;
    check_usage();
    if (!output_is_allowed(output))
        return EXIT_TROUBLE;
    const struct eltool_cuda_table *table = open_table(&error);
    const struct eltool_cuda_table *other =
        table && compared ? open_source(ELTOOL_CUDA_ANY, compared, &error) : NULL;
    int status = EXIT_TROUBLE;
    if (table && (other || !compared))
        status = write_answer(table, other);
    else
        report_error(&error);
    eltool_cuda_close(table);
    eltool_cuda_close(other);
    return status;
}

const struct command cuda_table_command = {
    .name = "cuda-table",
    .operands = "",
    .summary = "NVIDIA's cuGetProcAddress table, as C",
    .examples = "  eltool cuda-table > table.c\n"
                "  eltool cuda-table --format=h -o table.h\n"
                "  eltool cuda-table --builtin --format=tsv | grep cuMemAlloc\n",
    .traits = HAS_ROWS,
    .own_formats = (const char *const[]){"c", "h", NULL},
    .options =
        (const struct option_spec[]){
            {"driver", "LIBCUDA", "question this driver, which runs its code", .text = &driver},
            {"toolkit", "DIR", "derive it from the headers in this folder", .text = &toolkit},
            {"builtin", NULL, "use the built-in table", .flag = &builtin},
            {"compare", "OTHER", "differences from a driver, toolkit or table", .text = &compared},
            {"output", "FILE", "write there, whole or not at all", .text = &output, .letter = 'o'},
            {"label", NULL, "start TSV with comments that name its source", .flag = &labelled},
            {"timeout", "SECONDS", "give up on a driver after this (default: 10)",
             .number = &timeout},
            {0}},
    .views =
        (const struct view[]){{.columns = columns},
                              {"compare", change_columns,
                               .text_columns = "change,name,per_thread,since,symbol,other_symbol"},
                              {0}},
    .main = run,
};
