/* eltool cuda-table: NVIDIA's cuGetProcAddress table, as C or as rows. */
#include "commands/commands.h"

static const char *driver, *output;
static bool builtin, labelled;
static uint64_t timeout;

static const struct column columns[] = {
    {"name", COLUMN_TEXT},
    {"per_thread", COLUMN_WORD},
    {"since", COLUMN_COUNT},
    {"symbol", COLUMN_TEXT},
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

/* Only the absence of a driver leads to the built-in table. One that misbehaves is an error. */
static const struct eltool_cuda_table *open_table(struct eltool_error *error)
{
    const struct eltool_cuda_table *table =
        open_source(builtin ? ELTOOL_CUDA_BUILTIN : ELTOOL_CUDA_DRIVER, driver, error);
    if (table || error->status != ELTOOL_NOT_FOUND ||
        !(table = open_source(ELTOOL_CUDA_BUILTIN, NULL, error)))
        return table;
    complain(NULL, "no NVIDIA driver was found, so this is the built-in table, from %s",
             table->source);
    return table;
}

static void put_rows(struct buffer *out, const struct eltool_cuda_table *cuda)
{
    struct table table = {.selection = &settings.selection, .out = out};
    if (labelled)
        put_format(out, "# source: %s\n# newest-version: %d\n# refuses-newer: %s\n", cuda->source,
                   cuda->newest_version, cuda->refuses_newer ? "yes" : "no");
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, out);
    for (size_t i = 0; i < cuda->row_count; i++) {
        const struct eltool_cuda_row *row = cuda->rows[i];
        table_row(&table,
                  (struct cell[]){text_cell(row->name), yes_or_no(row->per_thread),
                                  number_cell((uint64_t)row->since), text_cell(row->symbol)});
    }
    table_end(&table);
    table_release(&table);
}

static void check_usage(void)
{
    if (!settings.format && !settings.columns)
        settings.format = "c";
    choose_view(settings.view);
    if (settings.operands.count)
        usage_error("cuda-table takes no file; did you mean --driver=%s?",
                    settings.operands.items[0]);
    if (driver && builtin)
        usage_error("name one source: --driver or --builtin");
    if (labelled && !format_is("tsv"))
        usage_error("--label goes with --format=tsv");
}

static int run(void)
{
    struct eltool_error error;
    check_usage();
    const struct eltool_cuda_table *table = open_table(&error);
    if (!table) {
        report_error(&error);
        return EXIT_TROUBLE;
    }
    struct buffer out = {.colored = settings.colored && !output};
    if (format_is("c"))
        put_cuda_source(&out, table);
    else if (format_is("h"))
        put_cuda_header(&out, table);
    else
        put_rows(&out, table);
    int status = save_output(output, &out) ? EXIT_YES : EXIT_TROUBLE;
    buffer_release(&out);
    eltool_cuda_close(table);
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
            {"builtin", NULL, "use the built-in table", .flag = &builtin},
            {"output", "FILE", "write there, whole or not at all", .text = &output, .letter = 'o'},
            {"label", NULL, "start TSV with comments that name its source", .flag = &labelled},
            {"timeout", "SECONDS", "give up on a driver after this (default: 10)",
             .number = &timeout},
            {0}},
    .views = (const struct view[]){{.columns = columns}, {0}},
    .main = run,
};
