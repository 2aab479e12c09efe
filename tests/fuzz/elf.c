/* Every question about one file and about its process. The folder `root` is the target. */
#include "eltool.h"
#include "fuzz.h"

#define VISITOR(type, ...)                                                   \
    static void visit_##type(const struct eltool_##type *record, void *data) \
    {                                                                        \
        const char *texts[] = {__VA_ARGS__};                                 \
        (void)data;                                                          \
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)            \
            touch(texts[i]);                                                 \
    }

VISITOR(entry, record->value)
VISITOR(symbol, record->name, record->version, record->section, record->type)
VISITOR(relocation, record->symbol, record->version, record->section, record->type)
VISITOR(hash_fault, record->symbol, record->message)
VISITOR(problem, record->subject, record->message, record->advice)
VISITOR(optional, record->name, record->path, record->feature)
VISITOR(binding, record->symbol, record->version)
VISITOR(definition, record->symbol->name)
VISITOR(write, record->relocation->symbol, record->relocation->type)
VISITOR(cost, record->object->path)
VISITOR(step, record->symbol, record->source)
VISITOR(runtime, record->name, record->path, record->needed_by)
VISITOR(finding, record->subject, record->message, record->cause)
VISITOR(role, record->file, record->host, record->evidence)

static struct eltool_error error;

static void ask_file(const char *path)
{
    struct eltool_file *file = eltool_file_open(NULL, path, &error);
    if (!file)
        return;
    eltool_file_entries(file, visit_entry, NULL, &error);
    eltool_file_symbols(file, ELTOOL_DYNAMIC_SYMBOLS, visit_symbol, NULL, &error);
    eltool_file_symbols(file, ELTOOL_STATIC_SYMBOLS, visit_symbol, NULL, &error);
    eltool_file_relocations(file, visit_relocation, NULL, &error);
    eltool_file_hash_table(file, &error);
    eltool_file_hash_lookup(file, "touch", &error);
    eltool_file_hash_verify(file, visit_hash_fault, NULL, &error);
    eltool_file_calls(file, "puts", &error);
    eltool_file_calls(file, "touch", &error);
    eltool_file_close(file);
}

static void ask_process(struct eltool_target *target, const char *path)
{
    struct eltool_process *process = eltool_process_open(target, path, &error);
    if (!process)
        return;
    eltool_process_problems(process, visit_problem, NULL, &error);
    eltool_process_optionals(process, eltool_process_info(process)->file, visit_optional, NULL,
                             &error);
    eltool_process_lookup(process, "touch", NULL, visit_definition, NULL, &error);
    eltool_process_bindings(process, visit_binding, NULL, &error);
    eltool_process_duplicates(process, visit_definition, NULL, &error);
    eltool_process_writes(process, NULL, visit_write, NULL, &error);
    eltool_process_costs(process, visit_cost, NULL, &error);
    eltool_process_steps(process, 0, visit_step, NULL, &error);
    eltool_process_runtime(process, visit_runtime, NULL, &error);
    eltool_process_close(process);
}

static void check(struct eltool_target *target, const char *path)
{
    struct eltool_checker *checker = eltool_checker_open(&error);
    eltool_checker_set(checker, "enable", "all", &error);
    eltool_checker_set(checker, "max-version", "V_1", &error);
    eltool_checker_set(checker, "allow-library", "libc.*", &error);
    /* A baseline that cannot be read would leave nothing to check. */
    struct eltool_file *file = eltool_file_open(target, path, &error);
    if (file && eltool_file_kind(file) == ELTOOL_KIND_LIBRARY)
        eltool_checker_set(checker, "baseline", path, &error);
    eltool_file_close(file);
    eltool_checker_check(checker, target, path, &error);
    /* With these the input can be a plugin, a host or a neighbour. */
    eltool_checker_check(checker, target, "root/host", &error);
    eltool_checker_check(checker, target, "root/plugin.so", &error);
    while (!eltool_checker_finish(checker, target, &error))
        continue;
    eltool_checker_findings(checker, visit_finding, NULL, &error);
    eltool_checker_roles(checker, target, visit_role, NULL, &error);
    eltool_checker_close(checker);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct eltool_target_options options = {
        .size = sizeof options, .root = "root", .host = size % 16 == 8 ? "root/host" : NULL};
    struct eltool_target *target = eltool_target_open(&options, &error);
    const char *path = as_file(data, size);
    if (!target)
        abort();
    if (size % 32 == 8)
        eltool_target_add_dlopen(target, path, ELTOOL_DLOPEN_GLOBAL, &error);
    ask_file(path);
    ask_process(target, path);
    check(target, path);
    eltool_target_close(target);
    return 0;
}
