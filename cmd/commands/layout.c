/* eltool layout: the steps around the relocations, in the order that the loader takes them. */
#include <inttypes.h>
#include <sys/mman.h>

#include "commands/commands.h"

static uint64_t page_size;

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"object", .kind = COLUMN_PATH},
    {"step", .kind = COLUMN_WORD},
    {"address", .kind = COLUMN_HEX},
    {"size", .kind = COLUMN_COUNT},
    {"protection", .kind = COLUMN_WORD},
    {"offset", .kind = COLUMN_HEX},
    {"alignment", .kind = COLUMN_COUNT},
    {"tls_module", .kind = COLUMN_COUNT},
    {"tls_offset", .kind = COLUMN_SIGNED_HEX},
    {"provider", .kind = COLUMN_PATH},
    {"source", .kind = COLUMN_WORD},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"detail", .kind = COLUMN_TEXT},
    {0},
};

static bool is_call(const struct eltool_step *step)
{
    return step->kind == ELTOOL_STEP_CONSTRUCTOR || step->kind == ELTOOL_STEP_DESTRUCTOR;
}

static const char *protection_word(const struct eltool_step *step)
{
    static const char *const words[] = {"---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx"};
    bool maps = step->kind == ELTOOL_STEP_MAP || step->kind == ELTOOL_STEP_ZERO_FILL;
    int bits = step->protection & (PROT_READ | PROT_WRITE | PROT_EXEC);
    return maps || step->kind == ELTOOL_STEP_PROTECT ? words[bits] : NULL;
}

/* The other columns in a few words, for text. */
static void put_detail(struct buffer *out, struct job *job, const struct eltool_step *step)
{
    if (protection_word(step))
        put(out, protection_word(step));
    if (step->kind == ELTOOL_STEP_MAP)
        put_format(out, " from offset 0x%" PRIx64, step->file_offset);
    if (step->kind == ELTOOL_STEP_PROTECT)
        put(out, " (RELRO)");
    if (step->kind == ELTOOL_STEP_RESERVE)
        put_format(out, step->fixed ? "at this very address" : "aligned to %" PRIu64,
                   step->alignment);
    if (step->kind == ELTOOL_STEP_TLS && step->fixed)
        put_format(out, "module %" PRIu64 ", at TP%+" PRId64, step->tls_module, step->tls_offset);
    if (step->kind == ELTOOL_STEP_TLS && !step->fixed)
        put_format(out, "module %" PRIu64 ", allocated on first use", step->tls_module);
    if (is_call(step))
        put(out, step->symbol ? cell_text(&job->table, COLUMN_SYMBOL, step->symbol) : step->source);
    if (is_call(step) && step->provider && step->provider != step->object)
        put_format(out, " in %s", last_name(step->provider->name));
}

static void list_step(const struct eltool_step *step, void *data)
{
    static const char *const kinds[] = {
        [ELTOOL_STEP_RESERVE] = "reserve",      [ELTOOL_STEP_MAP] = "map",
        [ELTOOL_STEP_ZERO_FILL] = "zero-fill",  [ELTOOL_STEP_TLS] = "tls",
        [ELTOOL_STEP_RELOCATE] = "relocate",    [ELTOOL_STEP_PROTECT] = "protect",
        [ELTOOL_STEP_UNWIND] = "unwind",        [ELTOOL_STEP_CONSTRUCTOR] = "constructor",
        [ELTOOL_STEP_DESTRUCTOR] = "destructor"};
    struct job *job = data;
    struct buffer detail = {0};
    bool tls = step->kind == ELTOOL_STEP_TLS,
         placed = step->provider && step->kind != ELTOOL_STEP_RELOCATE;
    put_detail(&detail, job, step);
    table_row(&job->table,
              (struct cell[]){
                  text_cell(job->path), object_cell(step->object), text_cell(kinds[step->kind]),
                  number_if(placed, step->address), number_if(placed && !is_call(step), step->size),
                  text_cell(protection_word(step)),
                  number_if(tls || step->kind == ELTOOL_STEP_MAP, step->file_offset),
                  number_if(step->alignment, step->alignment), number_if(tls, step->tls_module),
                  number_if(tls && step->fixed, (uint64_t)step->tls_offset),
                  is_call(step) ? object_cell(step->provider) : ABSENT, text_cell(step->source),
                  text_cell(step->symbol), text_cell(detail.used ? buffer_text(&detail) : NULL)});
    buffer_release(&detail);
}

static void run(struct job *job)
{
    if (job_start_process(job))
        job_finish_process(
            job, eltool_process_steps(job->process, page_size, list_step, job, &job->error));
}

const struct command layout_command = {
    .name = "layout",
    .operands = "FILE...",
    .summary = "Mappings, TLS, RELRO, and the order of constructors",
    .examples = "  eltool layout /bin/ls\n"
                "  eltool layout --page-size=65536 --root=arm64 arm64/bin/app\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS,
    .options =
        (const struct option_spec[]){
            {"page-size", "N", "the target's page size in bytes", .number = &page_size}, {0}},
    .views = (const struct view[]){{NULL, columns,
                                    "file,object,step,address,size,protection,offset,alignment,tls_"
                                    "module,tls_offset,provider,source,symbol",
                                    "object,step,address,size,detail", run},
                                   {0}},
};
