#include "cuda/table.h"

#include <errno.h>

#include "base/io.h"
#include "process/search.h"

enum {
    DEFAULT_TIMEOUT = 10
};

static const unsigned char builtin[] = {
#include "lib/cuda/builtin.tsv.inc"
    0};

/* The driver that dlopen would give this very program. */
static const char *find_system_driver(struct arena *arena, struct eltool_target *target,
                                      struct eltool_error *error)
{
    struct eltool_process *process = eltool_process_open(target, "/proc/self/exe", error);
    if (!process)
        return NULL;
    struct search search = {
        .process = process, .name = "libcuda.so.1", .requester = process->program};
    run_search(&search);
    const char *path = search.found.binary ? arena_text(arena, search.found.path) : NULL;
    if (process_sound(process, error) && !path)
        (void)fail(error, ELTOOL_NOT_FOUND, NULL,
                   "this machine has no NVIDIA driver (libcuda.so.1)");
    eltool_process_close(process);
    return path;
}

static bool read_any(struct cuda_table *table, const char *path, unsigned timeout_seconds,
                     struct eltool_error *error)
{
    struct span image = {0};
    struct found found;
    int failure = root_find_typed(&no_root, path, &found);
    if (failure)
        return fail_system(error, path, failure);
    if (S_ISDIR(found.file.status.mode))
        return read_toolkit(table, path, error);
    if (S_ISREG(found.file.status.mode) && !file_map(&found.file, &image, error))
        return false;
    bool elf = has_magic(image, ELFMAG);
    file_unmap(image);
    if (elf)
        return read_driver(table, path, timeout_seconds, error);
    const char *text = read_text(&table->arena, path, error);
    return text && read_saved_table(table, text, path, error);
}

static bool read_source(struct cuda_table *table, const struct eltool_cuda_options *options,
                        struct eltool_error *error)
{
    const char *path = options->path;
    unsigned timeout_seconds =
        options->timeout_seconds ? options->timeout_seconds : DEFAULT_TIMEOUT;
    if (options->source == ELTOOL_CUDA_TOOLKIT && path)
        return read_toolkit(table, path, error);
    if (options->source == ELTOOL_CUDA_ANY && path)
        return read_any(table, path, timeout_seconds, error);
    if (options->source == ELTOOL_CUDA_BUILTIN)
        return read_saved_table(table, (const char *)builtin, "the built-in table", error);
    if (options->source != ELTOOL_CUDA_DRIVER || (!path && !options->target))
        return fail(error, ELTOOL_INVALID, NULL, "name the source of the table");
    if (!path && !(path = find_system_driver(&table->arena, options->target, error)))
        return false;
    return read_driver(table, path, timeout_seconds, error);
}

static int compare_rows(const void *left, const void *right)
{
    const struct eltool_cuda_row *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order || a->per_thread != b->per_thread)
        return order ? order : a->per_thread - b->per_thread;
    return (a->since > b->since) - (a->since < b->since);
}

static bool publish(struct cuda_table *table, const char *path, struct eltool_error *error)
{
    const struct eltool_cuda_row **rows =
        arena_new(&table->arena, const struct eltool_cuda_row *, table->rows.count);
    if (!arena_held(&table->arena, path, error))
        return false;
    list_sort(table->rows, compare_rows);
    for (size_t i = 0; i < table->rows.count; i++) {
        rows[i] = &table->rows.items[i];
        if (i && compare_rows(rows[i - 1], rows[i]) == 0)
            return fail(error, ELTOOL_MALFORMED, path, "has two rows for %s at version %d",
                        rows[i]->name, rows[i]->since);
    }
    table->public.rows = rows;
    table->public.row_count = table->rows.count;
    return true;
}

const struct eltool_cuda_table *eltool_cuda_open(const struct eltool_cuda_options *given,
                                                 struct eltool_error *error)
{
    struct eltool_cuda_options options;
    if (!read_options(&options, sizeof options, given, error))
        return NULL;
    struct cuda_table *table = arena_bootstrap(sizeof *table);
    if (!table) {
        set_system_error(error, options.path, ENOMEM);
        return NULL;
    }
    if (read_source(table, &options, error) && publish(table, options.path, error))
        return &table->public;
    arena_release(&table->arena);
    return NULL;
}

void eltool_cuda_close(const struct eltool_cuda_table *table)
{
    if (table)
        arena_release(
            &((struct cuda_table *)((char *)table - offsetof(struct cuda_table, public)))->arena);
}
