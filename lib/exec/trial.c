/*
 * Trying a plan in a child process. The child notes each step in shared memory before it takes it,
 * so the parent can say where it died. The library can write there too, so nothing there is
 * trusted.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/child.h"
#include "exec/exec.h"

enum {
    USUAL_TIMEOUT = 10
};

struct journal {
    struct progress progress;
    unsigned loaded, called;
    bool failed;
    struct eltool_error error;
    int results[];
};

struct trial {
    struct eltool_plan *plan;
    struct eltool_trial_options options;
    struct journal *journal;
    struct eltool_copy **copies;
    eltool_trial_visitor *visit;
    void *data;
    pid_t child;
};

static void begin(const struct trial *trial, unsigned index, enum eltool_stage stage)
{
    fflush(NULL);
    trial->journal->progress =
        (struct progress){index + 1, stage, trial->plan->process->file->public.index, 0};
}

/* A process that the library has forked may return from it too, and has no part in the trial. */
static void end_if_forked(const struct trial *trial)
{
    if (getpid() != trial->child)
        _exit(0);
}

static bool call(const struct trial *trial, unsigned index)
{
    static char *no_arguments[] = {NULL};
    const char *const *arguments = trial->options.arguments;
    int count = 0;
    void *function;
    begin(trial, index, ELTOOL_STAGE_CALL);
    if (!eltool_copy_symbol(trial->copies[index], trial->options.function, 0, &function,
                            &trial->journal->error))
        return false;
    while (arguments && arguments[count])
        count++;
    /* Each call finds getopt as a new program would, and may change a list of its own. */
    char **own = arena_new(&trial->copies[index]->arena, char *, (size_t)count + 1);
    if (!own)
        return fail_memory(&trial->journal->error, NULL);
    for (int i = 0; i < count; i++)
        own[i] = (char *)arena_text(&trial->copies[index]->arena, arguments[i]);
    optind = 0;
    (void)getopt(1, no_arguments, "");
    int result = ((int (*)(int, char **))function)(count, own);
    end_if_forked(trial);
    trial->journal->results[index] = result;
    return true;
}

static bool run_copies(const struct trial *trial)
{
    struct journal *journal = trial->journal;
    unsigned count = trial->options.copies;
    for (unsigned i = 0; i < count; journal->loaded = ++i) {
        begin(trial, i, ELTOOL_STAGE_LOAD);
        if (!(trial->copies[i] = load_copy(trial->plan, NULL, &journal->progress, &journal->error)))
            return false;
        end_if_forked(trial);
    }
    for (unsigned i = 0; i < count && trial->options.function; journal->called = ++i)
        if (!call(trial, i))
            return false;
    while (count--) {
        begin(trial, count, ELTOOL_STAGE_DESTRUCTOR);
        /* In a program, exit would do this. */
        if (trial->plan->stays)
            destruct_copy(trial->copies[count]);
        eltool_copy_unload(trial->copies[count]);
        end_if_forked(trial);
    }
    return true;
}

static void be_child(int descriptor, void *data)
{
    struct trial *trial = data;
    (void)descriptor;
    trial->child = getpid();
    trial->journal->failed = !run_copies(trial);
    fflush(NULL);
}

static void tell(const struct trial *trial, struct eltool_trial_event event,
                 enum eltool_stage stage)
{
    event.stage = (unsigned)stage > ELTOOL_STAGE_DESTRUCTOR ? ELTOOL_STAGE_LOAD : stage;
    event.object = event.object ? event.object : trial->plan->path;
    event.symbol = stage == ELTOOL_STAGE_CALL ? trial->options.function : event.symbol;
    trial->visit(&event, trial->data);
}

static void tell_of_end(const struct trial *trial, const char *failure)
{
    struct eltool_plan *plan = trial->plan;
    struct progress last = trial->journal->progress;
    struct eltool_trial_event event = {.copy = last.copy, .failure = failure};
    struct eltool_error unnamed;
    for (const struct eltool_object *object = plan->process->info.objects; object;
         object = object->next)
        if (object->index == last.object && object != plan->process->info.file)
            event.object = object->path;
    take_lock(LOCK_PLANS);
    const struct functions *functions =
        last.function ? object_functions(plan->process->file->object, &unnamed) : NULL;
    drop_lock(LOCK_PLANS);
    const struct function *function = functions ? function_holding(functions, last.function) : NULL;
    event.symbol = function ? function->name : NULL;
    tell(trial, event, last.stage);
}

static void tell_story(const struct trial *trial, const char *mishap)
{
    struct journal *journal = trial->journal;
    unsigned count = trial->options.copies;
    for (unsigned i = 0; i < MIN(journal->loaded, count) && !trial->options.function; i++)
        tell(trial, (struct eltool_trial_event){.copy = i + 1}, ELTOOL_STAGE_LOAD);
    for (unsigned i = 0; i < MIN(journal->called, count); i++)
        tell(trial,
             (struct eltool_trial_event){
                 .copy = i + 1, .returned = true, .result = journal->results[i]},
             ELTOOL_STAGE_CALL);
    journal->error.message[sizeof journal->error.message - 1] = '\0';
    if (mishap || journal->failed)
        tell_of_end(trial, mishap ? mishap : journal->error.message);
}

/* The caller's own libraries must not make up for what the library lacks. */
static bool stands_alone(struct eltool_plan *plan, struct eltool_error *error)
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
    struct trial trial = {.plan = plan, .visit = visit, .data = data};
    struct arena arena = {0};
    struct child_result result;
    if (!read_options(&trial.options, sizeof trial.options, given, error) ||
        !stands_alone(plan, error) ||
        (trial.options.function && !exports_function(plan, trial.options.function, error)))
        return false;
    unsigned count = trial.options.copies = MAX(trial.options.copies, 1);
    unsigned timeout =
        trial.options.timeout_seconds ? trial.options.timeout_seconds : USUAL_TIMEOUT;
    size_t size = sizeof(struct journal) + count * sizeof(int);
    trial.journal = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial.journal == MAP_FAILED)
        return fail_system(error, plan->path, errno);
    trial.copies = arena_new(&arena, struct eltool_copy *, count);
    begin(&trial, 0, ELTOOL_STAGE_LOAD);
    bool ran = arena_held(&arena, plan->path, error) &&
               run_in_child(&arena, be_child, &trial, timeout, &result, error);
    if (ran)
        tell_story(&trial, result.mishap);
    munmap(trial.journal, size);
    arena_release(&arena);
    return ran;
}
