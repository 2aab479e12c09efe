/* Whether a program or a plugin loads at the source, with what may go into the bundle. */
#include "bundle/steps.h"

#include "bundle/take.h"
#include "explain/problems.h"
#include "process/lookup.h"
#include "process/undefined.h"

/* What the target supplies need not be here, and answers for its own libraries. */
static bool stops_last_load(const struct selection *selection, const struct problem *problem)
{
    const struct load *load = last_load(selection->process);
    const struct module *user = problem->object, *library = problem->library;
    if (!problem->fatal || !user || is_supplied(selection, user))
        return false;
    if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY && is_supplied(selection, library))
        return false;
    if (library == load->root)
        return true;
    list_each (module, load->local_scope)
        if (*module == user)
            return !load->by_dlopen || user->load->by_dlopen;
    return false;
}

static bool is_left_out(const struct selection *selection, const struct module *module)
{
    struct bundle *bundle = selection->bundle;
    const char *real = target_real_path(bundle->source, module->public.path);
    if (module == selection->process->program || is_supplied(selection, module))
        return false;
    return is_excluded(bundle, module->opened_as) || (real && is_excluded(bundle, real));
}

/* Damage is found here, where it can still be laid at the door of this load. */
static bool has_sound_tables(struct eltool_process *process)
{
    if (!has_bindings(process) || !open_scopes(process))
        return !process_failed(process);
    list_each (module, last_load(process)->added)
        if (!binary_references((*module)->binary, &process->failure))
            return false;
    return true;
}

bool last_load_works(struct selection *selection)
{
    struct eltool_process *process = selection->process;
    if (process_failed(process))
        return false;
    list_each (problem, process->problems)
        if (stops_last_load(selection, problem))
            return false;
    list_each (module, last_load(process)->local_scope)
        if (is_left_out(selection, *module))
            return false;
    return has_sound_tables(process);
}

static const char *advice_on(struct bundle *bundle, const struct problem *problem)
{
    if (problem->kind != ELTOOL_PROBLEM_MISSING_LIBRARY || !problem->advice)
        return problem->advice;
    return text_of(bundle, "%s; or give --library-path, or --provided if the target has it",
                   problem->advice);
}

bool judge_last_load(struct selection *selection, enum eltool_bundle_note_kind kind)
{
    struct eltool_process *process = selection->process;
    if (last_load_works(selection) || process_failed(process))
        return !process_failed(process);
    for (size_t i = 0; i < process->problems.count; i++) {
        struct problem *problem = &process->problems.items[i];
        if (!stops_last_load(selection, problem))
            continue;
        word_problem(process, problem);
        add_note(selection->bundle, kind, problem->object->public.path,
                 advice_on(selection->bundle, problem), "%s", problem->message);
    }
    list_each (module, last_load(process)->local_scope)
        if (is_left_out(selection, *module))
            add_note(selection->bundle, kind, last_load(process)->root->public.path,
                     "if the target supplies it, name it with --provided",
                     "needs %s, which is excluded", (*module)->public.path);
    return false;
}

static bool lacks_a_library(const struct eltool_process *process)
{
    list_each (problem, process->problems)
        if (problem->fatal && problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY)
            return true;
    return false;
}

/* A library may well have a function that this program never calls. */
void judge_symbols(struct selection *selection)
{
    struct eltool_process *process = selection->process;
    if (!has_bindings(process) || lacks_a_library(process))
        return;
    undefined_list all = undefined_references(process);
    list_each (module, process->modules) {
        text_list names = {0};
        list_each (undefined, all)
            if (undefined->user == *module && !undefined->reference->next &&
                (*module == process->program || !is_bound_lazily(process, undefined)))
                list_add(&process->arena, &names, undefined->reference->name);
        if (names.count)
            add_fault(selection->bundle, (*module)->public.path, "eltool check names the cause",
                      "uses %s, which no library defines",
                      join_texts(&process->arena, names, MOST_SYMBOLS_NAMED));
    }
}
