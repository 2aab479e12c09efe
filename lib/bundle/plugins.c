/* The ELF files among those that were added. The survey says in which program each library runs. */
#include "bundle/scenario.h"
#include "bundle/steps.h"
#include "process/build.h"
#include "process/undefined.h"
#include "survey/pipeline.h"

struct placing {
    struct bundle *bundle;
    input_list inputs;
    text_list programs; /* among the added files */
    struct map added;   /* the ELF files, by their paths at the source */
    struct map is_input;
    struct map fails; /* the members that do not load in their scenarios, by their paths */
};

static enum eltool_bundle_note_kind gravity_of(const struct added_file *added)
{
    return added->is_named ? ELTOOL_BUNDLE_FAULT : ELTOOL_BUNDLE_WARNING;
}

/* A folder may hold anything, such as the broken files of a test. */
static void note_failure(struct bundle *bundle, const struct added_file *added,
                         const struct eltool_error *error)
{
    keep_lack_of_memory(&bundle->arena, error);
    if (error->status != ELTOOL_WRONG_KIND)
        add_note(bundle,
                 error->status == ELTOOL_UNSUPPORTED ? ELTOOL_BUNDLE_WARNING : gravity_of(added),
                 *error->path ? error->path : added->item->source, NULL, "%s", error->message);
}

/* ---- What is surveyed ---- */

static void add_input(struct placing *placing, const char *path)
{
    struct arena *arena = &placing->bundle->arena;
    path = arena_text(arena, path);
    if (path && map_add(arena, &placing->is_input, path, path))
        list_add(arena, &placing->inputs, (struct input){path, .is_found = true});
}

static void add_if_elf(struct placing *placing, const struct added_file *added)
{
    struct eltool_error error;
    struct object *object = object_open(&added->item->original, &error);
    if (!object) {
        note_failure(placing->bundle, added, &error);
    } else if (object->kind == ELTOOL_KIND_LIBRARY || object->kind == ELTOOL_KIND_PROGRAM) {
        map_add(&placing->bundle->arena, &placing->added, added->item->source, added);
        add_input(placing, added->item->source);
        if (object->kind == ELTOOL_KIND_PROGRAM)
            list_add(&placing->bundle->arena, &placing->programs, added->item->source);
    }
    object_close(object);
}

/* A plugin's host may be one of a program's libraries, as libpython is. */
static void add_modules(struct placing *placing, const struct scenario *scenario)
{
    struct bundle *bundle = placing->bundle;
    struct eltool_process *process = replay(bundle, bundle->source, scenario);
    for (size_t i = 0; process && i < process->modules.count; i++)
        add_input(placing,
                  target_real_path(bundle->source, process->modules.items[i]->public.path));
    close_trial(process, &bundle->arena);
}

/* ---- From a placement to a scenario ---- */

static void open_if_added(const struct placing *placing, struct scenario *scenario,
                          const char *path, bool is_global)
{
    const struct added_file *added = path ? map_get(&placing->added, path) : NULL;
    if (added && added->item != scenario->program)
        list_add(&placing->bundle->arena, &scenario->calls,
                 (struct call){.plugin = added->item, .is_global = is_global});
}

/* A library whose host is not in the bundle is still taken to be opened: by the first program. */
static const struct scenario *start_for(const struct bundle *bundle, const struct member *member)
{
    const struct member *program = member->library->program;
    const char *host = program ? program->path : member->placement.hosting.host;
    const struct scenario *first = NULL;
    list_each (start, bundle->scenarios) {
        if (!start->start_modules || start->machine != member->machine)
            continue;
        if (same_text(start->program->source, host))
            return start;
        first = first ? first : start;
    }
    return first;
}

static struct scenario scenario_for(const struct placing *placing, const struct member *member,
                                    const struct item *item)
{
    const struct hosting *hosting = &member->placement.hosting;
    const struct scenario *start =
        member->kind == ELTOOL_KIND_LIBRARY ? start_for(placing->bundle, member) : NULL;
    if (!start)
        return (struct scenario){.program = item};
    struct scenario scenario = {start->program, .host_modules = start->start_modules};
    open_if_added(placing, &scenario, hosting->host, true);
    list_each (call, hosting->calls)
        open_if_added(placing, &scenario, call->name, call->global);
    open_if_added(placing, &scenario, member->path, false);
    return scenario;
}

/* A program that never calls dlopen is no host to the survey, but may have the symbols. */
static void warn_of_symbols(struct bundle *bundle, const struct member *member,
                            const struct scenario *scenario, struct eltool_process *process)
{
    text_list suspects = symbols_nothing_supplies(member, &bundle->arena), names = {0};
    struct map undefined = {0};
    if (!suspects.count || !scenario->calls.count)
        return;
    undefined_list references = missing_symbols(&bundle->platform, process);
    list_each (each, references)
        map_add(&process->arena, &undefined, each->reference->name, each);
    list_each (name, suspects)
        if (map_get(&undefined, *name))
            list_add(&bundle->arena, &names, *name);
    if (names.count)
        add_warning(bundle, member->path, "eltool check names the cause",
                    "uses %s, which neither %s nor any added file defines for it",
                    join_texts(&bundle->arena, names, MOST_SYMBOLS_NAMED),
                    base_name(scenario->program->path));
}

/* With `tells`, what keeps the file from loading gets a note. */
static bool add_scenario(const struct placing *placing, const struct member *member,
                         const struct added_file *added, bool tells)
{
    struct bundle *bundle = placing->bundle;
    struct scenario scenario = scenario_for(placing, member, added->item);
    struct eltool_process *process = replay(bundle, bundle->source, &scenario);
    struct selection selection = {bundle, .process = process};
    bool works = process && (tells ? judge_last_load(&selection, gravity_of(added))
                                   : last_load_works(&selection));
    if (works)
        warn_of_symbols(bundle, member, &scenario, process);
    if (process && process->failure.status)
        note_failure(bundle, added, &process->failure);
    if (works && member->kind == ELTOOL_KIND_PROGRAM)
        note_start(&scenario, process);
    close_trial(process, &bundle->arena);
    if (!works)
        return false;
    add_runtime_calls(bundle, &scenario);
    list_add(&bundle->arena, &bundle->scenarios, scenario);
    return true;
}

/* A library that only the search paths of its users serve comes along with those users. */
static bool comes_with_a_user(const struct placing *placing, const struct member *member)
{
    list_each (user, member->library->loaders)
        if (!map_get(&placing->fails, (*user)->path))
            return true;
    return false;
}

/* Added programs come first, since they may be the hosts of the added libraries. */
static bool add_scenarios(void *data, struct survey *survey, struct eltool_error *error)
{
    struct placing *placing = data;
    struct bundle *bundle = placing->bundle;
    for (int of_libraries = 0; of_libraries <= 1; of_libraries++) {
        list_each (member, survey->members) {
            const struct added_file *added = map_get(&placing->added, (*member)->path);
            if (added && ((*member)->kind == ELTOOL_KIND_LIBRARY) == of_libraries &&
                !has_failed(bundle) && !add_scenario(placing, *member, added, false))
                map_add(&bundle->arena, &placing->fails, added->item->source, added);
        }
    }
    list_each (member, survey->members) {
        const struct added_file *added = map_get(&placing->fails, (*member)->path);
        if (added && !has_failed(bundle) &&
            (added->is_named || !comes_with_a_user(placing, *member)))
            add_scenario(placing, *member, added, true);
    }
    return arena_held(&bundle->arena, NULL, error);
}

void add_plugin_scenarios(struct bundle *bundle)
{
    static const struct view view = {.conclude = add_scenarios};
    struct placing placing = {.bundle = bundle};
    struct failures failures = {0};
    struct sorting sorting = {bundle->source, &bundle->platform, &failures,
                              .grouping = ALL_TOGETHER};
    list_each (added, bundle->added)
        if (!added->item->is_program)
            add_if_elf(&placing, added);
    if (!placing.inputs.count)
        return;
    list_each (scenario, bundle->scenarios)
        add_modules(&placing, scenario);
    list_each (scenario, bundle->scenarios)
        if (scenario->start_modules)
            list_add(&bundle->arena, &bundle->platform.likely_hosts, scenario->program->source);
    list_each (program, placing.programs)
        list_add(&bundle->arena, &bundle->platform.likely_hosts, *program);
    run_pipeline(&sorting, placing.inputs, &view, &placing);
    if (!has_failed(bundle))
        tell_failure(&failures, &bundle->failure);
    arena_release(&failures.arena);
}
