/* eltool symbols: a file's symbols, and where each reference in a process binds. */
#include <fnmatch.h>
#include <stdlib.h>

#include "commands/commands.h"

static bool from_symtab, only_defined, only_undefined;
static struct strings patterns;
static const char *wanted;

static bool is_matched(struct job *job, const char *name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (fnmatch(patterns.items[i], name, 0) == 0 ||
            (settings.demangle &&
             fnmatch(patterns.items[i], demangled(&job->table.scratch, name), 0) == 0))
            return true;
    return !patterns.count;
}

static void doubt_pattern(const struct option_spec *spec, const char *pattern)
{
    if (strchr(pattern, '@'))
        complain(NULL, "--%s sees names without their versions, so leave out the @", spec->name);
}

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT, .repeats = true},
    {"name", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT, .repeats = true},
    {"default", .kind = COLUMN_WORD, .repeats = true},
    {"type", .kind = COLUMN_WORD, .repeats = true},
    {"bind", .kind = COLUMN_WORD, .repeats = true},
    {"visibility", .kind = COLUMN_WORD, .repeats = true},
    {"section", .kind = COLUMN_TEXT, .repeats = true},
    {"value", .kind = COLUMN_HEX},
    {"size", .kind = COLUMN_COUNT},
    {"index", .kind = COLUMN_COUNT},
    {0},
};

static void list_symbol(const struct eltool_symbol *symbol, void *data)
{
    struct job *job = data;
    if ((only_defined != only_undefined && symbol->defined != only_defined) ||
        (patterns.count && !is_matched(job, symbol->name)))
        return;
    table_row(&job->table,
              (struct cell[]){job_file_cell(job, symbol->member), text_cell(symbol->name),
                              version_cell(symbol->version, symbol->default_version),
                              symbol->version ? yes_or_no(symbol->default_version) : ABSENT,
                              text_cell(symbol->type), text_cell(symbol->bind),
                              text_cell(symbol->visibility), text_cell(symbol->section),
                              number_cell(symbol->value), number_cell(symbol->size),
                              number_cell(symbol->index)});
}

static void run_plain(struct job *job)
{
    if (!job_open_file(job))
        return;
    enum eltool_kind kind = eltool_file_kind(job->file);
    bool full = from_symtab || kind == ELTOOL_KIND_OBJECT || kind == ELTOOL_KIND_ARCHIVE;
    if (!full && kind == ELTOOL_KIND_DEBUG_INFO) {
        job_note(job, "holds only debug information, and no dynamic symbols; try --static");
        job_raise(job, EXIT_TROUBLE);
        return;
    }
    if (!full && kind == ELTOOL_KIND_STATIC_PROGRAM && !job->walked)
        job_note(job, "is statically linked; --static shows the symbols that are in it");
    job_heading(job);
    /* The names in an archive last only as long as their member. */
    if (kind != ELTOOL_KIND_ARCHIVE)
        table_remember_cells(&job->table);
    bool is_listed;
    do
        is_listed =
            eltool_file_symbols(job->file, full ? ELTOOL_STATIC_SYMBOLS : ELTOOL_DYNAMIC_SYMBOLS,
                                list_symbol, job, &job->error);
    while (table_wants_rows_again(&job->table));
    if (is_listed)
        return;
    /* A stripped file has no static symbols, which is an answer. */
    if (job->error.status != ELTOOL_NOT_FOUND)
        job_check(job, false);
    else if (!job->walked)
        job_note(job, "%s", job->error.message);
}

static const struct column binding_columns[] = {
    {"file", .kind = COLUMN_TEXT, .repeats = true},
    {"object", .kind = COLUMN_PATH, .repeats = true},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT, .repeats = true},
    {"provider", .kind = COLUMN_PATH, .repeats = true},
    {"status", .kind = COLUMN_WORD, .repeats = true},
    {"address", .kind = COLUMN_HEX},
    {"displaced", .kind = COLUMN_PATH},
    {"hook", .kind = COLUMN_SYMBOL},
    {0},
};

static void list_binding(const struct eltool_binding *binding, void *data)
{
    static const struct cell statuses[] = {[ELTOOL_BOUND] = {"bound", STYLE_PLAIN},
                                           [ELTOOL_UNBOUND_WEAK] = {"weak", STYLE_DIM},
                                           [ELTOOL_UNBOUND_MISSING] = {"missing", STYLE_RED},
                                           [ELTOOL_UNBOUND_LAZY] = {"lazy", STYLE_DIM},
                                           [ELTOOL_HOOKED] = {"hooked", STYLE_YELLOW}};
    struct job *job = data;
    if (binding->status == ELTOOL_UNBOUND_MISSING)
        job_raise(job, EXIT_NO);
    if ((only_defined == only_undefined || !binding->provider == only_undefined) &&
        is_matched(job, binding->symbol))
        table_row(&job->table,
                  (struct cell[]){text_cell(job->path), object_cell(binding->object),
                                  text_cell(binding->symbol), text_cell(binding->version),
                                  object_cell(binding->provider), statuses[binding->status],
                                  binding->address ? number_cell(binding->address) : ABSENT,
                                  object_cell(binding->displaced), text_cell(binding->hook)});
}

static void run_bindings(struct job *job)
{
    table_remember_cells(&job->table);
    if (!job_start_process(job))
        return;
    bool is_listed;
    do
        is_listed = eltool_process_bindings(job->process, list_binding, job, &job->error);
    while (table_wants_rows_again(&job->table));
    job_finish_process(job, is_listed);
}

static const struct column definition_columns[] = {
    {"file", .kind = COLUMN_TEXT},    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT}, {"provider", .kind = COLUMN_PATH},
    {"status", .kind = COLUMN_WORD},  {"type", .kind = COLUMN_WORD},
    {"bind", .kind = COLUMN_WORD},    {"value", .kind = COLUMN_HEX},
    {"size", .kind = COLUMN_COUNT},   {0},
};

struct definitions {
    struct job *job;
    size_t count;
};

static void list_definition(const struct eltool_definition *definition, void *data)
{
    const struct eltool_symbol *symbol = definition->symbol;
    struct definitions *definitions = data;
    struct job *job = definitions->job;
    definitions->count++;
    if (is_matched(job, symbol->name))
        table_row(&job->table,
                  (struct cell[]){text_cell(job->path), text_cell(symbol->name),
                                  version_cell(symbol->version, symbol->default_version),
                                  object_cell(definition->provider),
                                  definition->wins ? text_cell("winner")
                                                   : styled_cell("shadowed", STYLE_DIM),
                                  text_cell(symbol->type), text_cell(symbol->bind),
                                  number_cell(symbol->value), number_cell(symbol->size)});
}

static void run_duplicates(struct job *job)
{
    struct definitions definitions = {.job = job};
    if (job_start_process(job))
        job_finish_process(job, eltool_process_duplicates(job->process, list_definition,
                                                          &definitions, &job->error));
}

static void run_lookup(struct job *job)
{
    struct definitions definitions = {.job = job};
    if (!job_start_process(job))
        return;
    char *name = copy_or_exit(wanted), *version = name;
    strsep(&version, "@");
    version = version ? version + strspn(version, "@") : NULL;
    bool done = eltool_process_lookup(job->process, name, version, list_definition, &definitions,
                                      &job->error);
    if (done && !definitions.count) {
        job_note(job, "%s would not find %s%s", version ? "dlvsym" : "dlsym", wanted,
                 symbol_hint(wanted));
        job_raise(job, EXIT_NO);
    }
    job_finish_process(job, done);
    free(name);
}

static int run(void)
{
    static struct view view;
    view = *settings.view;
    if (settings.pid && view.run == run_bindings)
        view.text_columns = "object,status,provider,symbol@version,hook";
    choose_view(&view);
    return run_jobs().status;
}

const struct command symbols_command = {
    .name = "symbols",
    .operands = "FILE...",
    .summary = "A file's symbols, or where each one binds",
    .examples = "  eltool symbols --defined --match='str*' libfoo.so\n"
                "  eltool symbols --bindings /bin/ls\n"
                "  eltool symbols --bindings --pid=1234 | grep hooked\n"
                "  eltool symbols --lookup=malloc /bin/ls\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS | READS_PROCESSES,
    .main = run,
    .options =
        (const struct option_spec[]){
            {"static", NULL, "read .symtab, not the dynamic symbols", .flag = &from_symtab,
             .plain_view_only = true},
            {"defined", NULL, "only symbols that are defined", .flag = &only_defined},
            {"undefined", NULL, "only symbols that are not", .flag = &only_undefined},
            {"match", "GLOB", "only names that match; may be repeated", .list = &patterns,
             .take = doubt_pattern},
            {"bindings", NULL, .help = "each lookup in the process, and its provider"},
            {"duplicates", NULL, .help = "names that several objects define"},
            {"lookup", "NAME[@VER]", "what dlsym or dlvsym would return", .text = &wanted},
            {0}},
    .views =
        (const struct view[]){
            {NULL, columns, "file,name,version,default,type,bind,visibility,section,value,size",
             "value,size,type,bind,visibility,section,name@version", run_plain},
            {"bindings", binding_columns, "file,object,symbol,version,provider,status",
             "object,status,provider,symbol@version", run_bindings},
            {"duplicates", definition_columns, NULL, "symbol@version,status,bind,provider",
             run_duplicates},
            {"lookup", definition_columns, NULL, "symbol@version,type,value,size,provider",
             run_lookup},
            {0}},
};
