/* eltool fatbin: the GPU code in a file, and the GPUs that it serves. */
#include <stdio.h>

#include "commands/commands.h"

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"section", .kind = COLUMN_WORD},
    {"container", .kind = COLUMN_COUNT},
    {"kind", .kind = COLUMN_WORD},
    {"arch", .kind = COLUMN_WORD},
    {"version", .kind = COLUMN_WORD},
    {"compression", .kind = COLUMN_WORD},
    {"size", .kind = COLUMN_COUNT},
    {0},
};

static const char *const kinds[] = {
    [ELTOOL_GPU_CUBIN] = "cubin", [ELTOOL_GPU_PTX] = "ptx", [ELTOOL_GPU_LTO] = "lto"};

struct summary {
    struct job *job;
    size_t entries, by_kind[COUNT_OF(kinds)], gpus;
};

static void list_code(const struct eltool_gpu_code *code, void *data)
{
    struct summary *summary = data;
    struct job *job = summary->job;
    char arch[32], version[32];
    summary->entries++;
    summary->by_kind[code->kind]++;
    if (wants_prose())
        return;
    snprintf(arch, sizeof arch, "%u%s", code->capability, code->suffix);
    snprintf(version, sizeof version, "%u.%u", code->ptx_version / 10, code->ptx_version % 10);
    table_row(&job->table,
              (struct cell[]){job_file_cell(job, code->member), text_cell(code->section),
                              number_cell(code->container), text_cell(kinds[code->kind]),
                              text_cell(arch), text_cell(code->ptx_version ? version : NULL),
                              text_cell(code->compression), number_cell(code->size)});
}

static void put_gpu(const struct eltool_gpu *gpu, void *data)
{
    struct summary *summary = data;
    struct buffer *out = summary->job->out;
    char driver[32] = "any";
    if (!summary->gpus++)
        put(out, "   GPU  SERVED       BY            READ BY DRIVER  SUCH AS\n");
    if (gpu->driver)
        snprintf(driver, sizeof driver, "%u or newer", gpu->driver);
    put_format(out, "  %2u.%u  %-11s  %-12s  %-14s  %s\n", gpu->capability / 10,
               gpu->capability % 10, gpu->is_native ? "natively" : "through PTX", gpu->build,
               driver, gpu->examples ? gpu->examples : "-");
}

static void put_summary(struct summary *summary)
{
    struct job *job = summary->job;
    const size_t *counts = summary->by_kind;
    put_name(job->out, job->path);
    put_format(job->out, ": %zu cubin%s, %zu PTX", counts[ELTOOL_GPU_CUBIN],
               counts[ELTOOL_GPU_CUBIN] == 1 ? "" : "s", counts[ELTOOL_GPU_PTX]);
    if (counts[ELTOOL_GPU_LTO])
        put_format(job->out, ", %zu LTO IR", counts[ELTOOL_GPU_LTO]);
    put(job->out, "\n");
    if (job_check(job, eltool_file_gpus(job->file, put_gpu, summary, &job->error)) &&
        !summary->gpus)
        put(job->out,
            "  These entries have no kernels for a known GPU; the file may keep others as data.\n");
}

/* In a folder, the question is whether any file has GPU code. */
static _Atomic bool any_has_code;

static void run_file(struct job *job)
{
    struct summary summary = {.job = job};
    if (!job_open_file(job) ||
        !job_check(job, eltool_file_gpu_code(job->file, list_code, &summary, &job->error)))
        return;
    if (summary.entries)
        any_has_code = true;
    if (summary.entries && wants_prose())
        put_summary(&summary);
}

static int run(void)
{
    choose_view(settings.view);
    struct outcome outcome = run_jobs();
    if (outcome.status != EXIT_YES || any_has_code)
        return outcome.status;
    if (outcome.answered)
        complain(settings.operands.count == 1 ? settings.operands.items[0] : NULL,
                 "no GPU code was found");
    return EXIT_NO;
}

const struct command fatbin_command = {
    .name = "fatbin",
    .operands = "FILE...",
    .summary = "The CUDA code in a file, and the GPUs that it serves",
    .examples = "  eltool fatbin libkernels.so\n"
                "  eltool fatbin --format=tsv --columns=kind,arch demo.whl | sort | uniq -c\n",
    .traits = READS_FILES | HAS_ROWS,
    .views = (const struct view[]){{NULL, columns, NULL, NULL, run_file}, {0}},
    .main = run,
};
