#include "bundle/runtime.h"

#include "bundle/judge.h"
#include "bundle/scenario.h"
#include "bundle/take.h"
#include "process/build.h"
#include "process/search.h"
#include "survey/guesses.h"

struct prediction {
    struct selection selection;
    struct scenario *scenario;
    const char *fatal_name; /* that made the process fail when it was opened */
};

static const char *reason_for(struct bundle *bundle, const struct guess *guess)
{
    const char *opener = base_name(guess->opener->public.name);
    if (guess->function)
        return text_of(bundle, "opened by %s for %s", opener, guess->function);
    return text_of(bundle,
                   guess->evidence == ELTOOL_EVIDENCE_NOTE ? "in the dlopen note of %s"
                                                           : "named in %s, which calls dlopen",
                   opener);
}

/* No search path can lead a path into a folder that moves, and the working directory will be
 * another. */
static bool will_lead_elsewhere(const struct bundle *bundle, const char *name)
{
    bool is_relative = *name != '/' && *name != '$';
    return strchr(name, '/') && (bundle->options.relocatable || is_relative);
}

static void warn_of_path(struct bundle *bundle, const struct guess *guess, const char *path)
{
    const char *real = target_real_path(bundle->source, path);
    if (real && !map_get(&bundle->copies, real) && !is_excluded(bundle, real))
        add_warning(bundle, real, "if it is needed, give it to --add",
                    "is left out, for %s would open it by its path",
                    base_name(guess->opener->public.name));
}

static bool may_be_bundled(const struct selection *selection, const struct guess *guess)
{
    struct eltool_process *process = selection->process;
    if (!is_selected(selection, guess->opener) || is_supplied_name(selection, guess->name))
        return false;
    const struct module *loaded = process->rules->find_loaded(process, guess->name);
    if (loaded && is_selected(selection, loaded))
        return false;
    const char *path = find_for_dlopen(process, guess->opener, guess->name).path;
    if (!path || !will_lead_elsewhere(selection->bundle, guess->name))
        return path;
    warn_of_path(selection->bundle, guess, path);
    return false;
}

static void try_guess(const struct guess *guess, void *data)
{
    struct prediction *prediction = data;
    struct selection *selection = &prediction->selection;
    struct bundle *bundle = selection->bundle;
    if (process_failed(selection->process) || map_get(&bundle->damaged, guess->name) ||
        !may_be_bundled(selection, guess))
        return;
    struct call call = {.opener = guess->opener->binary->id,
                        .name = arena_text(&bundle->arena, guess->name),
                        .reason = reason_for(bundle, guess)};
    struct module *library = replay_call(bundle, selection->process, &call);
    if (library && library->object && !is_supplied(selection, library) &&
        last_load_works(selection)) {
        list_add(&bundle->arena, &prediction->scenario->calls, call);
        select_module(selection, library);
    } else if (selection->process->failure.status == ELTOOL_MALFORMED) {
        prediction->fatal_name = call.name;
    }
}

/* Gives the name of a damaged library that has cut it short, or NULL. */
static const char *predict(struct bundle *bundle, struct scenario *scenario,
                           struct eltool_process *process)
{
    struct prediction prediction = {select_all(bundle, process), .scenario = scenario};
    const module_list *modules = &prediction.selection.modules;
    for (size_t i = 0; i < modules->count && !process_failed(process); i++)
        if (!scenario->host_modules || modules->items[i]->load->by_dlopen)
            guess_dlopen_calls(process, modules->items[i], try_guess, &prediction);
    return prediction.fatal_name;
}

void add_runtime_calls(struct bundle *bundle, struct scenario *scenario)
{
    struct eltool_process *process = replay(bundle, bundle->source, scenario);
    bool may_open =
        process && !process_failed(process) && process->info.kind != ELTOOL_KIND_STATIC_PROGRAM;
    const char *damaged = may_open ? predict(bundle, scenario, process) : NULL;
    if (!damaged || !map_add(&bundle->arena, &bundle->damaged, damaged, damaged)) {
        end_replay(bundle, process);
        return;
    }
    /* It may never be opened, so a new process goes on without it. */
    add_warning(bundle, failure_path(process), NULL, "%s, so %s is left out",
                process->failure.message, damaged);
    close_trial(process, &bundle->arena);
    add_runtime_calls(bundle, scenario);
}
