/* Trying a plan in an executor, whose child notes each step before it takes it. */
#include <sys/mman.h>
#include <sys/param.h>

#include "exec/copy/plan.h"
#include "exec/copy/scope.h"
#include "exec/executor/child.h"
#include "exec/executor/parent.h"

struct trial {
    struct arena arena;
    struct eltool_plan *plan;
    struct eltool_trial_options options;
    struct executor *executor;
    unsigned copy;                 /* the current copy, from 1; also its number in the executor */
    struct thread_result *results; /* one for each copy */
    struct eltool_error error;
    LIST(struct eltool_trial_event) events; /* held back until the library is done */
};

static void begin(struct trial *trial, unsigned copy, enum eltool_stage stage)
{
    volatile struct progress *progress = trial->executor->progress;
    trial->copy = copy;
    progress->stage = stage;
    progress->object = trial->plan->process->file->public.index;
    progress->function = 0;
}

static bool ask(struct trial *trial, struct message message)
{
    return ask_executor(&trial->executor->public, &message, &trial->error, "the trial") &&
           take_word(&message, NULL);
}

static bool load(struct trial *trial, unsigned copy)
{
    begin(trial, copy, ELTOOL_STAGE_LOAD);
    if (!ask(trial,
             (struct message){.header = {REQUEST_LOAD_PLAN, .words = {(uintptr_t)trial->plan}}}))
        return false;
    if (!trial->options.function)
        list_add(&trial->arena, &trial->events,
                 (struct eltool_trial_event){copy, ELTOOL_STAGE_LOAD, .object = trial->plan->path});
    return true;
}

static bool note_result(struct trial *trial, unsigned copy, int result)
{
    list_add(&trial->arena, &trial->events,
             (struct eltool_trial_event){copy, ELTOOL_STAGE_CALL, trial->plan->path,
                                         trial->options.function, .returned = true,
                                         .result = result});
    return true;
}

static bool find_function(struct trial *trial, unsigned copy, uint64_t *address)
{
    struct eltool_executor_symbol symbol = {.name = trial->options.function};
    begin(trial, copy, ELTOOL_STAGE_CALL);
    bool found = eltool_executor_lookup(&trial->executor->public, copy, &symbol, 1, &trial->error);
    *address = symbol.address;
    return found;
}

static bool call(struct trial *trial, unsigned copy)
{
    uint64_t function;
    int result;
    return find_function(trial, copy, &function) &&
           eltool_executor_run_main(&trial->executor->public, function, trial->options.arguments,
                                    &result, &trial->error) &&
           note_result(trial, copy, result);
}

static bool start_call(struct trial *trial, unsigned copy)
{
    uint64_t function;
    struct span words = pack_words(&trial->arena, trial->options.arguments);
    return arena_held(&trial->arena, NULL, &trial->error) &&
           find_function(trial, copy, &function) &&
           ask(trial, (struct message){{REQUEST_START_MAIN,
                                        .words = {function, (uintptr_t)&trial->results[copy - 1]},
                                        .size = words.size},
                                       (void *)words.data});
}

static bool join_call(struct trial *trial, unsigned copy)
{
    begin(trial, copy, ELTOOL_STAGE_CALL);
    return ask(trial, (struct message){.header = {REQUEST_JOIN, .words = {copy}}});
}

static bool note_if_returned(struct trial *trial, unsigned copy)
{
    const struct thread_result *result = &trial->results[copy - 1];
    return !result->has_returned || note_result(trial, copy, result->value);
}

static bool unload_from_the_end(struct trial *trial, unsigned count)
{
    unsigned copy = trial->options.copies + 1 - count;
    begin(trial, copy, ELTOOL_STAGE_DESTRUCTOR);
    return ask(trial, (struct message){.header = {REQUEST_UNLOAD, .words = {copy}}});
}

static bool for_each_copy(struct trial *trial, bool (*step)(struct trial *, unsigned))
{
    for (unsigned done = 0; done < trial->options.copies; done++)
        if (!step(trial, done + 1))
            return false;
    return true;
}

static bool make_calls(struct trial *trial)
{
    if (!trial->options.threads)
        return for_each_copy(trial, call);
    bool all_returned = for_each_copy(trial, start_call) && for_each_copy(trial, join_call);
    for_each_copy(trial, note_if_returned);
    return all_returned;
}

static const char *name_of_function(struct object *object, uint64_t address)
{
    struct eltool_error unnamed;
    take_lock(LOCK_PLANS);
    const struct functions *functions =
        object && address ? object_functions(object, &unnamed) : NULL;
    drop_lock(LOCK_PLANS);
    const struct function *function = functions ? function_holding(functions, address) : NULL;
    return function ? function->name : NULL;
}

/* The library can write to the progress too, so nothing there is trusted. */
static void note_end(struct trial *trial)
{
    const struct eltool_plan *plan = trial->plan;
    const char *mishap = trial->executor->mishap;
    struct progress last = *trial->executor->progress;
    struct eltool_trial_event event = {
        .copy = last.culprit && last.culprit <= trial->options.copies ? last.culprit : trial->copy,
        .stage = (unsigned)last.stage > ELTOOL_STAGE_DESTRUCTOR ? ELTOOL_STAGE_LOAD : last.stage,
        .object = plan->path,
        .failure = mishap ? arena_text(&trial->arena, mishap) : trial->error.message};
    list_each (module, plan->process->modules) {
        if ((*module)->public.index != last.object)
            continue;
        event.object = *module == plan->process->file ? plan->path : (*module)->public.path;
        event.symbol = name_of_function((*module)->object, last.function);
    }
    if (event.stage == ELTOOL_STAGE_CALL)
        event.symbol = trial->options.function;
    /* A private dependency may be what was refused. */
    if (!mishap && *trial->error.path && !same_text(trial->error.path, plan->path))
        event.failure = arena_join(&trial->arena, trial->error.path, " ", trial->error.message);
    list_add(&trial->arena, &trial->events, event);
}

static bool run(struct trial *trial, struct eltool_error *error)
{
    struct eltool_executor_options options = {sizeof options, trial->options.timeout_seconds};
    const struct eltool_executor *executor = eltool_executor_open(&options, error);
    if (!executor)
        return false;
    trial->executor = executor_of(executor);
    trial->executor->has_one_deadline = true;
    if (!for_each_copy(trial, load) || (trial->options.function && !make_calls(trial)) ||
        !for_each_copy(trial, unload_from_the_end))
        note_end(trial);
    eltool_executor_close(executor);
    return arena_held(&trial->arena, trial->plan->path, error);
}

static bool run_with_shared_results(struct trial *trial, struct eltool_error *error)
{
    size_t size = trial->options.copies * sizeof *trial->results;
    trial->results = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial->results == MAP_FAILED)
        return fail_memory(error, trial->plan->path);
    bool ran = run(trial, error);
    munmap(trial->results, size);
    return ran;
}

/* The caller's own libraries must not make up for what the library lacks. */
static bool is_self_contained(struct eltool_plan *plan, struct eltool_error *error)
{
    list_each (problem, plan->process->problems)
        if (problem->fatal)
            return refuse_for_problem(plan, problem, error);
    list_each (import, plan->imports)
        if (!import->predicted.module && !is_weak(&import->symbol))
            return refuse_missing(plan, import, error);
    return true;
}

static bool exports_function(struct eltool_plan *plan, const char *name, struct eltool_error *error)
{
    const Elf64_Sym *symbol;
    return find_export(plan, name, &symbol, error) &&
           (symbol_is_function(symbol) || ELF64_ST_TYPE(symbol->st_info) == STT_NOTYPE ||
            refuse(error, plan->path, "%s is a variable, not a function", name));
}

bool eltool_trial_run(struct eltool_plan *plan, const struct eltool_trial_options *given,
                      eltool_trial_visitor *visit, void *data, struct eltool_error *error)
{
    struct trial trial = {.plan = plan};
    if (!read_options(&trial.options, sizeof trial.options, given, error) ||
        !is_self_contained(plan, error) ||
        (trial.options.function && !exports_function(plan, trial.options.function, error)))
        return false;
    trial.options.copies = MAX(trial.options.copies, 1);
    bool ran = trial.options.threads ? run_with_shared_results(&trial, error) : run(&trial, error);
    list_each (event, trial.events)
        if (ran)
            visit(event, data);
    arena_release(&trial.arena);
    return ran;
}
