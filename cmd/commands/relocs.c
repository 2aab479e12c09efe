/* eltool relocs: what each relocation writes, the entries as stored, and what they cost. */
#include <inttypes.h>

#include "commands/commands.h"

static bool all_objects;

static const char *const actions[] = {
    [ELTOOL_ACTION_NONE] = "none",
    [ELTOOL_ACTION_ADDRESS] = "address",
    [ELTOOL_ACTION_CONSTANT] = "constant",
    [ELTOOL_ACTION_TLS_MODULE] = "tls-module",
    [ELTOOL_ACTION_TLS_STATIC] = "tls-static",
    [ELTOOL_ACTION_TLS_DESCRIPTOR] = "tls-descriptor",
    [ELTOOL_ACTION_IFUNC] = "ifunc",
    [ELTOOL_ACTION_COPY] = "copy",
    [ELTOOL_ACTION_PC_RELATIVE] = "pc-relative",
    [ELTOOL_ACTION_MISSING] = "missing",
};

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT, .repeats = true},
    {"object", .kind = COLUMN_PATH, .repeats = true},
    {"offset", .kind = COLUMN_HEX},
    {"type", .kind = COLUMN_WORD, .repeats = true},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT, .repeats = true},
    {"addend", .kind = COLUMN_SIGNED_HEX},
    {"action", .kind = COLUMN_WORD, .repeats = true},
    {"provider", .kind = COLUMN_PATH, .repeats = true},
    {"value", .kind = COLUMN_HEX},
    {"size", .kind = COLUMN_COUNT},
    {0},
};

static void list_write(const struct eltool_write *write, void *data)
{
    const struct eltool_relocation *relocation = write->relocation;
    bool missing = write->action == ELTOOL_ACTION_MISSING;
    struct job *job = data;
    if (missing)
        job_raise(job, EXIT_NO);
    table_row(
        &job->table,
        (struct cell[]){text_cell(job->path), object_cell(write->object),
                        number_cell(relocation->offset), text_cell(relocation->type),
                        text_cell(relocation->symbol), text_cell(relocation->version),
                        number_if(relocation->has_addend, (uint64_t)relocation->addend),
                        styled_cell(actions[write->action], missing ? STYLE_RED : STYLE_PLAIN),
                        object_cell(write->provider),
                        number_if(!missing && write->action != ELTOOL_ACTION_NONE, write->value),
                        number_cell(write->size)});
}

static bool is_unlinked(struct job *job)
{
    job->file = eltool_file_open(job->target, job->path, &job->error);
    enum eltool_kind kind = job->file ? eltool_file_kind(job->file) : ELTOOL_KIND_OTHER;
    return kind == ELTOOL_KIND_OBJECT || kind == ELTOOL_KIND_ARCHIVE;
}

static void run_plan(struct job *job)
{
    table_remember_cells(&job->table);
    if (!job_start_process(job)) {
        if (!job->walked && job->error.status == ELTOOL_WRONG_KIND && is_unlinked(job))
            job_note(job, "--raw lists its relocations as they are stored");
        return;
    }
    bool is_listed;
    do
        is_listed = eltool_process_writes(job->process, all_objects ? NULL : job->info->file,
                                          list_write, job, &job->error);
    while (table_wants_rows_again(&job->table));
    job_finish_process(job, is_listed);
}

static const struct column raw_columns[] = {
    {"file", .kind = COLUMN_TEXT, .repeats = true},    {"offset", .kind = COLUMN_HEX},
    {"type", .kind = COLUMN_WORD, .repeats = true},    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT, .repeats = true}, {"addend", .kind = COLUMN_SIGNED_HEX},
    {"section", .kind = COLUMN_TEXT, .repeats = true}, {0},
};

static void list_relocation(const struct eltool_relocation *relocation, void *data)
{
    struct job *job = data;
    table_row(&job->table,
              (struct cell[]){job_file_cell(job, relocation->member),
                              number_cell(relocation->offset), text_cell(relocation->type),
                              text_cell(relocation->symbol), text_cell(relocation->version),
                              number_if(relocation->has_addend, (uint64_t)relocation->addend),
                              text_cell(relocation->section)});
}

struct first_pass {
    struct job *job;
    const char *type, *section;
    uint64_t offsets, addends; /* the bits of those that have been measured with these two */
};

/* Most entries of a large file differ only in their numbers, and few of those add a digit. */
static void list_or_measure(const struct eltool_relocation *relocation, void *data)
{
    struct first_pass *seen = data;
    uint64_t offsets = seen->offsets | relocation->offset,
             addends = seen->addends | (uint64_t)relocation->addend;
    bool is_alike = seen->job->table.is_measuring && !relocation->symbol &&
                    relocation->type == seen->type && relocation->section == seen->section &&
                    relocation->addend >= 0;
    if (is_alike && offsets == seen->offsets && addends == seen->addends)
        return;
    list_relocation(relocation, seen->job);
    *seen = (struct first_pass){seen->job, relocation->type, relocation->section,
                                is_alike ? offsets : 0, is_alike ? addends : 0};
}

static void run_raw(struct job *job)
{
    if (!job_open_file(job))
        return;
    job_heading(job);
    /* The names in an archive last only as long as their member. */
    if (eltool_file_kind(job->file) != ELTOOL_KIND_ARCHIVE)
        table_remember_cells(&job->table);
    bool is_listed = eltool_file_relocations(job->file, list_or_measure,
                                             &(struct first_pass){.job = job}, &job->error);
    if (table_wants_rows_again(&job->table))
        is_listed = eltool_file_relocations(job->file, list_relocation, job, &job->error);
    job_check(job, is_listed);
}

enum {
    FIRST_ACTION_COLUMN = 8
};

/* The counts by action come last, in the order of the enumeration. */
static const struct column cost_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"object", .kind = COLUMN_TEXT},
    {"relocations", .kind = COLUMN_COUNT},
    {"lookups", .kind = COLUMN_COUNT},
    {"own_lookups", .kind = COLUMN_COUNT},
    {"dirty_pages", .kind = COLUMN_COUNT},
    {"relr_saves_bytes", .kind = COLUMN_COUNT},
    {"symbolic_saves_lookups", .kind = COLUMN_COUNT},
    {"none", .kind = COLUMN_COUNT},
    {"address", .kind = COLUMN_COUNT},
    {"constant", .kind = COLUMN_COUNT},
    {"tls_module", .kind = COLUMN_COUNT},
    {"tls_static", .kind = COLUMN_COUNT},
    {"tls_descriptor", .kind = COLUMN_COUNT},
    {"ifunc", .kind = COLUMN_COUNT},
    {"copy", .kind = COLUMN_COUNT},
    {"pc_relative", .kind = COLUMN_COUNT},
    {"missing", .kind = COLUMN_COUNT},
    {0},
};

struct summary {
    struct job *job;
    size_t objects;
    uint64_t relocations, lookups, dirty_pages;
};

static void put_total(struct buffer *out, const struct summary *summary)
{
    put_styled(out, "total", STYLE_BOLD);
    put_format(out, " of %zu object%s\n", summary->objects, summary->objects == 1 ? "" : "s");
    put_format(out, "  relocations  %" PRIu64 "\n", summary->relocations);
    put_format(out, "  lookups      %" PRIu64 "\n", summary->lookups);
    put_format(out, "  dirty pages  %" PRIu64 "\n", summary->dirty_pages);
}

static void put_cost(struct buffer *out, const struct eltool_cost *cost)
{
    const char *separator = ": ";
    put_styled(out, cost->object->path, STYLE_BOLD);
    put_format(out, "\n  relocations  %" PRIu64, cost->relocations);
    for (size_t action = 0; action < COUNT_OF(actions); action++) {
        if (cost->by_action[action]) {
            put_format(out, "%s%" PRIu64 " %s", separator, cost->by_action[action],
                       actions[action]);
            separator = ", ";
        }
    }
    put_format(out, "\n  lookups      %" PRIu64 ", of which %" PRIu64 " come back to it\n",
               cost->lookups, cost->own_lookups);
    put_format(out, "  dirty pages  %" PRIu64 "\n", cost->dirty_pages);
    if (cost->relr_saves_bytes)
        put_format(out,
                   "  could save   %" PRIu64 " bytes with -Wl,-z,pack-relative-relocs (RELR)\n",
                   cost->relr_saves_bytes);
    if (cost->symbolic_saves_lookups)
        put_format(out, "  could save   %" PRIu64 " lookups with -Bsymbolic-functions\n",
                   cost->symbolic_saves_lookups);
}

static void list_cost(const struct eltool_cost *cost, void *data)
{
    struct summary *summary = data;
    struct job *job = summary->job;
    summary->objects++;
    summary->relocations += cost->relocations;
    summary->lookups += cost->lookups;
    summary->dirty_pages += cost->dirty_pages;
    struct cell cells[FIRST_ACTION_COLUMN + COUNT_OF(actions)] = {
        text_cell(job->path),
        object_cell(cost->object),
        number_cell(cost->relocations),
        number_cell(cost->lookups),
        number_cell(cost->own_lookups),
        number_cell(cost->dirty_pages),
        number_cell(cost->relr_saves_bytes),
        number_cell(cost->symbolic_saves_lookups)};
    for (size_t action = 0; action < COUNT_OF(actions); action++)
        cells[FIRST_ACTION_COLUMN + action] = number_cell(cost->by_action[action]);
    if (cost->by_action[ELTOOL_ACTION_MISSING])
        job_raise(job, EXIT_NO);
    if (wants_prose())
        put_cost(job->out, cost);
    else
        table_row(&job->table, cells);
}

static void run_summary(struct job *job)
{
    struct summary summary = {.job = job};
    if (!job_start_process(job))
        return;
    bool answered = eltool_process_costs(job->process, list_cost, &summary, &job->error);
    if (answered && summary.objects && wants_prose())
        put_total(job->out, &summary);
    job_finish_process(job, answered);
}

enum {
    PLAN,
    RAW,
    SUMMARY
};

static const struct view views[] = {
    [PLAN] = {NULL, columns, "file,object,offset,type,symbol,version,addend,action,provider,value",
              "offset,type,action,provider,value,symbol@version", run_plan},
    [RAW] = {"raw", raw_columns, NULL, "section,offset,type,addend,symbol@version", run_raw},
    [SUMMARY] = {"summary", cost_columns, NULL, NULL, run_summary},
    {0},
};

static int run(void)
{
    static struct view view;
    view = *settings.view;
    if (all_objects && settings.view == &views[RAW])
        usage_error("--all does not go with --raw, which does not search for libraries");
    if (all_objects && settings.view == &views[PLAN])
        view.text_columns = "object,offset,type,action,provider,value,symbol@version";
    choose_view(&view);
    return run_jobs().status;
}

const struct command relocs_command = {
    .name = "relocs",
    .operands = "FILE...",
    .summary = "What each relocation writes, and where",
    .examples = "  eltool relocs /bin/ls\n"
                "  eltool relocs --summary /bin/ls\n"
                "  eltool relocs --raw --format=json libfoo.so\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS,
    .options =
        (const struct option_spec[]){
            {"all", NULL, "every object, in the loader's order", .flag = &all_objects},
            {"raw", NULL, .help = "the entries as stored, without searching"},
            {"summary", NULL, .help = "counts and costs for each object"},
            {0}},
    .views = views,
    .main = run,
};
