#include "bundle/plugins.h"

#include "bundle/judge.h"
#include "bundle/lacks.h"
#include "bundle/runtime.h"
#include "bundle/scenario.h"
#include "process/build.h"

struct elf_file {
    struct added_file added;
    bool is_library;
    const struct machine *machine;
};

typedef LIST(struct elf_file) elf_file_list;

static enum eltool_bundle_note_kind gravity_of(struct added_file added)
{
    return added.is_named ? ELTOOL_BUNDLE_FAULT : ELTOOL_BUNDLE_WARNING;
}

/* A folder may hold anything, such as the broken files of a test. */
static void note_failure(struct bundle *bundle, struct added_file added,
                         const struct eltool_error *error)
{
    keep_lack_of_memory(&bundle->arena, error);
    if (error->status != ELTOOL_WRONG_KIND)
        add_note(bundle,
                 error->status == ELTOOL_UNSUPPORTED ? ELTOOL_BUNDLE_WARNING : gravity_of(added),
                 *error->path ? error->path : added.item->source, NULL, "%s", error->message);
}

static void read_added(struct bundle *bundle, struct added_file added, elf_file_list *files)
{
    struct eltool_error error;
    struct object *object = object_open(&added.item->original, &error);
    if (!object) {
        note_failure(bundle, added, &error);
        return;
    }
    if (object->kind == ELTOOL_KIND_LIBRARY || object->kind == ELTOOL_KIND_PROGRAM)
        list_add(&bundle->arena, files,
                 (struct elf_file){added, object->kind == ELTOOL_KIND_LIBRARY, object->machine});
    if (object->dynamic.soname)
        map_add(&bundle->arena, &bundle->by_soname,
                arena_text(&bundle->arena, object->dynamic.soname), added.item);
    object_close(object);
}

static bool has_call_for(const struct scenario *scenario, const struct item *plugin)
{
    list_each (call, scenario->calls)
        if (call->plugin == plugin)
            return true;
    return false;
}

/* A plugin may count on a library that its host has opened before, as Java's do on libjvm.so. */
static bool open_missing_first(struct bundle *bundle, const struct eltool_process *process,
                               struct scenario *scenario)
{
    list_each (problem, process->problems) {
        const struct item *library = problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY
                                         ? map_get(&bundle->by_soname, problem->subject)
                                         : NULL;
        if (!library || has_call_for(scenario, library))
            continue;
        struct scenario longer = {scenario->program, .host_modules = scenario->host_modules};
        list_add(&bundle->arena, &longer.calls, (struct call){.plugin = library});
        list_each (call, scenario->calls)
            list_add(&bundle->arena, &longer.calls, *call);
        *scenario = longer;
        return !has_failed(bundle);
    }
    return false;
}

/* How well a program suits a plugin, the worst first. */
enum fit {
    DOES_NOT_LOAD,
    LACKS_SYMBOLS, /* which something that it opens earlier may yet define */
    FITS
};

static enum fit fit_of(struct bundle *bundle, struct scenario *scenario)
{
    enum fit fit = DOES_NOT_LOAD;
    for (bool is_longer = true; is_longer;) {
        struct eltool_process *process = replay(bundle, bundle->source, scenario);
        if (!process)
            break;
        if (last_load_works(&(struct selection){bundle, .process = process}))
            fit = symbols_lacked(process, &process->arena).count ? LACKS_SYMBOLS : FITS;
        is_longer = fit == DOES_NOT_LOAD && open_missing_first(bundle, process, scenario);
        close_trial(process, &bundle->arena);
    }
    return fit;
}

struct host {
    const struct item *program;
    const struct machine *machine;
    size_t modules;
};

typedef LIST(struct host) host_list;

static void add_host(struct bundle *bundle, const struct item *program, host_list *hosts)
{
    struct eltool_process *process =
        replay(bundle, bundle->source, &(struct scenario){.program = program});
    if (process && !process_failed(process) && process->info.kind == ELTOOL_KIND_PROGRAM)
        list_add(&bundle->arena, hosts,
                 (struct host){program, process->program->object->machine, process->modules.count});
    close_trial(process, &bundle->arena);
}

/* In the first of the programs that suit it best, or by itself if there is none. */
static struct scenario scenario_for(struct bundle *bundle, const struct elf_file *file,
                                    host_list hosts)
{
    const struct item *item = file->added.item;
    struct scenario best = {.program = item};
    enum fit best_fit = DOES_NOT_LOAD;
    list_each (host, hosts) {
        if (!file->is_library || host->machine != file->machine || best_fit == FITS)
            continue;
        struct scenario scenario = {host->program, .host_modules = host->modules};
        list_add(&bundle->arena, &scenario.calls, (struct call){.plugin = item});
        enum fit fit = fit_of(bundle, &scenario);
        if (fit > best_fit || !best.calls.count) {
            best = scenario;
            best_fit = fit;
        }
    }
    return best;
}

/* A library that the target supplies may define anything. */
static void note_lack(struct bundle *bundle, struct eltool_process *process,
                      const struct scenario *scenario, const struct item *plugin, lack_list *lacks)
{
    if (!scenario->calls.count || lacks_a_library(process))
        return;
    struct lack lack = {plugin->source, base_name(scenario->program->path),
                        symbols_lacked(process, &bundle->arena)};
    if (lack.symbols.count)
        list_add(&bundle->arena, lacks, lack);
}

static void add_scenario(struct bundle *bundle, struct added_file added, struct scenario scenario,
                         lack_list *lacks)
{
    struct eltool_process *process = replay(bundle, bundle->source, &scenario);
    if (!process)
        return;
    bool works =
        judge_last_load(&(struct selection){bundle, .process = process}, gravity_of(added));
    if (works)
        note_lack(bundle, process, &scenario, added.item, lacks);
    if (process->failure.status)
        note_failure(bundle, added, &process->failure);
    close_trial(process, &bundle->arena);
    if (!works)
        return;
    add_runtime_calls(bundle, &scenario);
    list_add(&bundle->arena, &bundle->scenarios, scenario);
}

void add_plugin_scenarios(struct bundle *bundle)
{
    elf_file_list files = {0};
    host_list hosts = {0};
    lack_list lacks = {0};
    list_each (added, bundle->added)
        if (!added->item->is_program)
            read_added(bundle, *added, &files);
    list_each (program, bundle->programs)
        if (files.count)
            add_host(bundle, *program, &hosts);
    list_each (file, files)
        if (!has_failed(bundle))
            add_scenario(bundle, file->added, scenario_for(bundle, file, hosts), &lacks);
    judge_lacks(bundle, lacks);
}
