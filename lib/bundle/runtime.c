/* What a scenario opens as it runs. */

#include "bundle/scenario.h"
#include "bundle/steps.h"
#include "bundle/take.h"
#include "process/build.h"
#include "process/search.h"
#include "survey/guesses.h"

struct prediction {
    struct selection selection;
    struct scenario *scenario;
    const char *fatal_name; /* that made the process fail on being opened */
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

/* No search path can lead a path into a folder that moves, and the working directory changes. */
static bool will_lead_elsewhere(const struct bundle *bundle, const char *name)
{
    bool is_relative = *name != '/' && *name != '$';
    return strchr(name, '/') && (bundle->options.relocatable || is_relative);
}

/* The user knows of a library that is excluded, and an added library is judged as a plugin. */
static bool is_settled(struct bundle *bundle, const char *path)
{
    const char *real = target_real_path(bundle->source, path);
    return !real || map_get(&bundle->copies, real) || is_excluded(bundle, real) ||
           is_excluded(bundle, path);
}

static void warn_of_path(struct bundle *bundle, const struct guess *guess, const char *path)
{
    if (!is_settled(bundle, path))
        add_warning(
            bundle, target_real_path(bundle->source, path), "if it is needed, give it to --add",
            "is left out, for %s would open it by its path", base_name(guess->opener->public.name));
}

static void warn_of_refusal(const struct eltool_attempt *attempt, void *bundle)
{
    const char *cause = ((const struct attempt *)attempt)->reason.text;
    if (attempt->outcome != ELTOOL_OUTCOME_ABSENT && cause && !is_settled(bundle, attempt->path))
        add_warning(bundle, attempt->path, "if it is not needed, give it to --exclude",
                    "may be opened at run time, but is left out: %s", cause);
}

/* A search that finds no library may have met a file of that name which the loader refuses. */
static void warn_of_refusals(const struct selection *selection, const struct guess *guess)
{
    run_search(&(struct search){.process = selection->process,
                                .name = guess->name,
                                .requester = searcher_for(selection->process, guess->opener),
                                .by_dlopen = true,
                                .visit = warn_of_refusal,
                                .data = selection->bundle});
}

static void warn_of_failed_load(struct selection *selection, const struct guess *guess,
                                const struct module *library)
{
    if (is_settled(selection->bundle, library->public.path))
        return;
    add_warning(
        selection->bundle, library->public.path, "if it is not needed, give it to --exclude",
        "may be opened at run time by %s, but would not load there, and is left out for that",
        base_name(guess->opener->public.name));
    judge_last_load(selection, ELTOOL_BUNDLE_WARNING);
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
    if (!path)
        warn_of_refusals(selection, guess);
    else if (will_lead_elsewhere(selection->bundle, guess->name))
        warn_of_path(selection->bundle, guess, path);
    else
        return true;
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
    bool is_wanted = library && library->object && !is_supplied(selection, library);
    if (is_wanted && last_load_works(selection)) {
        list_add(&bundle->arena, &prediction->scenario->calls, call);
        select_module(selection, library);
    } else if (selection->process->failure.status == ELTOOL_MALFORMED) {
        prediction->fatal_name = call.name;
    } else if (is_wanted && !process_failed(selection->process)) {
        warn_of_failed_load(selection, guess, library);
    }
}

/* Gives the name of a damaged library that has cut the prediction short, or NULL. */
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
    /* The damaged library may never be opened, so a new process goes on without that call. */
    add_warning(bundle, failure_path(process), NULL, "%s, so %s is left out",
                process->failure.message, damaged);
    close_trial(process, &bundle->arena);
    add_runtime_calls(bundle, scenario);
}
