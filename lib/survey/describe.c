/* What one file shows of itself, in its own process or in that of the user's host. */
#include "elf/linkage.h"
#include "platform/lacks.h"
#include "process/build.h"
#include "process/lookup.h"
#include "process/undefined.h"
#include "survey/file_names.h"
#include "survey/steps.h"

static bool blames_host(const struct eltool_process *process, const char *host)
{
    return process_failed(process) && same_text(process->failure.path, host);
}

/* A host that cannot be read is chosen, so that it is reported. */
static const char *fittest_host(const struct platform *platform, struct eltool_target *target,
                                const char *path, struct arena *asker)
{
    struct hosting hosting = hosting_of_target(target);
    const char *best = platform->hosts.items[0];
    size_t fewest = SIZE_MAX;
    list_each (host, platform->hosts) {
        hosting.host = *host;
        struct eltool_process *process = build_hosted(target, &hosting, path);
        bool is_bad = !process || blames_host(process, *host);
        size_t faults = is_bad ? 0 : count_faults(platform, process);
        close_trial(process, asker);
        if (is_bad)
            return *host;
        if (faults < fewest) {
            fewest = faults;
            best = *host;
        }
    }
    return best;
}

static size_t faults_alone(const struct survey *survey, const struct member *member,
                           struct eltool_process *process)
{
    struct platform platform = platform_of(survey, member);
    return count_faults(&platform, process);
}

static void note_search_paths(const struct dependencies *dependencies, struct member *member,
                              struct eltool_process *process)
{
    list_each (module, process->modules) {
        const struct dynamic *dynamic = &(*module)->object->dynamic;
        member->leads_to_dependency |= leads_to_dependency(
            dependencies, dynamic->runpath ? dynamic->runpath : dynamic->rpath, &process->arena);
    }
}

static void note_lacks(struct survey *survey, struct member *member, struct eltool_process *process)
{
    struct arena *arena = &member->arena;
    undefined_list undefined = undefined_references(process);
    list_reserve(arena, &member->lacking_symbols, undefined.count);
    list_each (each, undefined)
        list_add(arena, &member->lacking_symbols, shared_name(survey, each->reference->name));
    list_each (problem, process->problems)
        if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY && problem->fatal)
            list_add(arena, &member->lacking_libraries, arena_text(arena, problem->subject));
    member->placement.faults = faults_alone(survey, member, process);
}

static void note_exports(struct member *member, struct eltool_process *process)
{
    const struct object *object = process->file->object;
    const struct hash_table *table = object->hash;
    struct name_budget budget = name_budget_of(object);
    uint32_t first = first_hashed(table);
    if (!table->bucket_count || table->symbol_count <= first ||
        !list_reserve(&member->arena, &member->odd_hashes, table->symbol_count - first))
        return;
    for (uint32_t i = first; i < table->symbol_count && !process_failed(process); i++)
        member->odd_hashes.items[member->odd_hashes.count++] =
            odd_hash_of(table, object->symbols, i, &budget, &process->failure);
}

/* A program's copy of a library's variable, such as stdout, is no offer to plugins. */
static void forget_copies(struct member *member, struct eltool_process *process)
{
    const struct object *object = process->file->object;
    const struct references *references =
        binary_references(process->file->binary, &process->failure);
    uint32_t first = first_hashed(object->hash), *hashes = member->odd_hashes.items;
    for (size_t i = 0; references && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        if (reference->class == LOOKUP_COPY && reference->symbol - first < member->odd_hashes.count)
            hashes[reference->symbol - first] = 0;
    }
    /* The aliases of such a variable have no relocation of their own. */
    for (size_t i = 0; i < member->odd_hashes.count; i++) {
        const struct version *version = symbol_version(object->symbols, first + i);
        if (version && version->library)
            hashes[i] = 0;
    }
}

static bool opens(struct eltool_process *process, const struct module *module)
{
    static const char kind;
    struct {
        bool is_known, opens;
    } *memo =
        target_memo(process->target, (struct memo_key){&kind, NULL, module->binary}, sizeof *memo);
    if (memo && !memo->is_known) {
        memo->opens = object_opens_with(module->object);
        memo->is_known = true;
    }
    return memo && memo->opens;
}

static void note_dlopen(struct member *member, struct eltool_process *process)
{
    /* The library that a program misses may be the opener. */
    member->can_open =
        member->opens || (member->kind == ELTOOL_KIND_PROGRAM && member->lacking_libraries.count);
    list_each (module, process->modules)
        if (!member->can_open && *module != process->file && *module != process->program)
            member->can_open = opens(process, *module);
}

/* Most exports of a system are those of libraries that are plainly no plugins, and stay unread. */
static void note_mark(const struct survey *survey, struct member *member,
                      struct eltool_process *process)
{
    struct object *object = process->file->object;
    if (member->kind != ELTOOL_KIND_LIBRARY ||
        (is_made_for_linking(member) && !member->placement.faults))
        return;
    member->mark = find_mark(survey->conventions, object, member->name, &process->arena);
    member->mark.symbol = arena_text(&member->arena, member->mark.symbol);
    member->absent_entry = absent_python_entry(object, member->path, member->mark, &member->arena);
}

static void start_in_named_host(const struct survey *survey, struct member *member,
                                struct eltool_process *process)
{
    const struct platform *platform = &survey->artifact->platform;
    struct hosting hosting = {member->input.host, .calls = survey->target->dlopen_calls,
                              hosting_alone(member).launcher_folders};
    if (platform_has_host(platform, NULL) == ANSWER_YES)
        hosting.host = platform->hosts.count > 1
                           ? fittest_host(platform, process->target, member->path, &process->arena)
                           : platform->hosts.items[0];
    start_process(process, &hosting, member->path);
    if (process->info.host)
        member->placement = (struct placement){
            {EVIDENCE_OPTION, .host = hosting.host, .strength = PROOF}, .hosting = hosting};
}

static void note_symbols(struct survey *survey, struct member *member,
                         struct eltool_process *process)
{
    note_lacks(survey, member, process);
    note_exports(member, process);
    if (member->kind == ELTOOL_KIND_PROGRAM)
        forget_copies(member, process);
    member->is_libc = object_exports(process->file->object, "__libc_start_main", &member->arena);
    note_dlopen(member, process);
    note_mark(survey, member, process);
}

static bool passes_over_copy(const struct artifact *artifact, struct eltool_process *process)
{
    list_each (module, process->modules) {
        const char *real = may_ship_library(artifact, base_name((*module)->public.name))
                               ? target_real_path(process->target, (*module)->public.path)
                               : NULL;
        if (real && !artifact_holds(artifact, real, (*module)->binary->id))
            return true;
    }
    return false;
}

/* A member is described a second time if it turns out to have a launcher. */
static void forget_description(struct member *member)
{
    member->has_process = false;
    member->odd_hashes.count = member->lacking_symbols.count = member->lacking_libraries.count = 0;
    member->placement = (struct placement){.hosting = hosting_alone(member)};
}

void describe_member(struct survey *survey, struct member *member, struct eltool_process *process)
{
    forget_description(member);
    start_in_named_host(survey, member, process);
    if (process_failed(process))
        return;
    const struct dependencies *dependencies = survey->artifact->platform.dependencies;
    if (dependencies && dependencies->own.format->reaches_dependencies_by_path)
        note_search_paths(dependencies, member, process);
    if (has_bindings(process) && open_scopes(process) && process->file->provider)
        note_symbols(survey, member, process);
    else
        member->placement.faults = faults_alone(survey, member, process);
    process->arena.exhausted |= member->arena.exhausted;
    if (process_failed(process))
        return;
    fill_placement(survey, member, &member->placement, process);
    member->loads = member->placement.loads;
    member->passes_over_copy = passes_over_copy(survey->artifact, process);
    member->fails_alone = member->placement.faults;
    member->has_process = true;
}
