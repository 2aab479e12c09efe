/* Making a plan: the model's steps for one library, and the reasons to refuse it. */
#include "exec/copy/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exec/copy/copy.h"
#include "explain/problems.h"
#include "plan/steps.h"
#include "process/search.h"
#include "process/tokens.h"

static bool word_refusal(struct eltool_plan *plan, struct problem *problem,
                         struct eltool_error *error)
{
    word_problem(plan->process, problem);
    bool other = problem->object != plan->process->file;
    return process_sound(plan->process, error) &&
           refuse(error, plan->path, "%s%s%s; %s", other ? problem->object->public.path : "",
                  other ? " " : "", problem->message, problem->advice);
}

bool refuse_for_problem(struct eltool_plan *plan, struct problem *problem,
                        struct eltool_error *error)
{
    take_lock(LOCK_PLANS);
    word_refusal(plan, problem, error);
    drop_lock(LOCK_PLANS);
    return false;
}

static bool is_for_this_process(struct eltool_plan *plan, struct eltool_error *error)
{
    const struct eltool_process *process = plan->process;
    const struct object *object = process->file->object;
    if (object->kind != ELTOOL_KIND_LIBRARY)
        return fail(error, ELTOOL_WRONG_KIND, plan->path, "is a program; name a shared library");
    if (!is_native_machine(object->machine) || object->word != sizeof(void *) || object->swapped ||
        !process->traits->can_run_copies)
        return fail(error, ELTOOL_UNSUPPORTED, plan->path,
                    "is for %s with %s, and only a library for x86-64 with glibc can be run",
                    object->machine->name, process->traits->libc_name);
    return true;
}

/* A problem with another library waits for the load, which may not need that file. */
static bool can_be_copied(struct eltool_plan *plan, struct eltool_error *error)
{
    struct eltool_process *process = plan->process;
    struct module *file = process->file;
    struct reason reason;
    struct candidate candidate = {.path = file->public.path, .binary = file->binary};
    if (process->rules->judge(process, &candidate, false, &reason) != VERDICT_TAKE)
        return refuse(error, plan->path, "%s", reason.text);
    list_each (problem, process->problems)
        if (problem->fatal && problem->object == file &&
            (!problem->library || problem->library == file))
            return word_refusal(plan, problem, error);
    if (file == process->interpreter || same_text(file->object->dynamic.soname, "libc.so.6"))
        return refuse(error, plan->path,
                      "is part of the C library, of which a process has only one");
    if (file->object->dynamic.flags_1 & DF_1_NOOPEN)
        return refuse(error, plan->path, "was linked with -z nodlopen");
    if (object_wants_executable_stack(file->object))
        return refuse(error, plan->path,
                      "needs an executable stack; link it with -Wl,-z,noexecstack");
    return true;
}

static struct import predict(struct eltool_process *process, const struct reference *reference)
{
    struct module *file = process->file;
    const struct symbols *symbols = file->object->symbols;
    struct import import = {.reference = reference, .is_own = true, .is_fixed = true};
    import.predicted = resolve(process, file, reference);
    if (!reference->symbol)
        return import;
    import.name = reference->name;
    import.version = symbol_version(symbols, reference->symbol);
    import.symbol = symbols->entries[reference->symbol];
    import.is_own = import.predicted.module == file;
    import.is_fixed =
        binds_without_lookup(process, symbols, reference->symbol) ||
        (import.is_own && ELF64_ST_VISIBILITY(import.symbol.st_other) == STV_PROTECTED);
    if (import.is_own)
        import.own = *symbol_of(import.predicted);
    return import;
}

/* A symbol that the model cannot find may yet be in the process, so it is planned as bound. */
static bool record_imports(struct eltool_plan *plan, struct eltool_error *error)
{
    struct eltool_process *process = plan->process;
    struct module *file = process->file;
    const struct references *references =
        open_scopes(process) ? binary_references(file->binary, &process->failure) : NULL;
    size_t count = references ? references->list.count : 0;
    file->bindings = arena_new(&process->arena, struct definition, count);
    list_reserve(&plan->arena, &plan->imports, count);
    for (size_t i = 0; i < count && !process_failed(process); i++) {
        struct import import = predict(process, &references->list.items[i]);
        list_add(&plan->arena, &plan->imports, import);
        file->bindings[i] = import.predicted.module
                                ? import.predicted
                                : (struct definition){file, import.reference->symbol};
    }
    return process_sound(process, error) && arena_held(&plan->arena, plan->path, error);
}

bool refuse_missing(const struct eltool_plan *plan, const struct import *import,
                    struct eltool_error *error)
{
    return refuse(error, plan->path,
                  "uses %s%s%s, which nothing defines; link the library that has it, or if its "
                  "host program defines it, use `eltool check --host`",
                  import->name, import->version ? "@" : "",
                  import->version ? import->version->name : "");
}

static const char *why_unsafe(const struct eltool_step *step, const struct object *object,
                              uint64_t page_size)
{
    if (step->protection & PROT_WRITE && step->protection & PROT_EXEC)
        return "is both writable and executable";
    if (step->kind == ELTOOL_STEP_ZERO_FILL && step->address % page_size &&
        !(step->protection & PROT_WRITE))
        return "is read-only, yet has to be cleared";
    if (step->kind == ELTOOL_STEP_MAP &&
        !fits(step->file_offset, step->size, round_up(object->size, page_size)))
        return "lies beyond the end of the file";
    if (step->kind == ELTOOL_STEP_TLS &&
        (step->file_size > step->size || !is_power_of_two(step->alignment) ||
         step->file_size > object_bytes_at(object, step->address).size))
        return "is no sound TLS segment";
    return NULL;
}

static void record_step(const struct eltool_step *step, void *data)
{
    struct eltool_plan *plan = data;
    struct eltool_process *process = plan->process;
    const struct eltool_step *reserved = plan->steps.count ? plan->steps.items : step;
    const char *reason = why_unsafe(step, process->file->object, usual_page_size(process));
    if (step->kind == ELTOOL_STEP_PROTECT &&
        !fits(step->address - reserved->address, step->size, reserved->size))
        reason = "is not in the library";
    if (reason)
        (void)refuse(&process->failure, plan->path,
                     "its segment at %#" PRIx64
                     " %s; link it again without options or scripts that move segments",
                     step->address, reason);
    list_add(&plan->arena, &plan->steps, *step);
}

static bool record_steps(struct eltool_plan *plan, struct eltool_error *error)
{
    struct eltool_process *process = plan->process;
    struct stepper stepper = {process, usual_page_size(process), true, record_step, plan};
    list_reserve(&plan->arena, &plan->steps, 20);
    step_through_mapping(&stepper, process->file);
    step_through_relocation(&stepper, process->file);
    step_through_functions(&stepper, process->file, PHASE_INIT);
    step_through_functions(&stepper, process->file, PHASE_FINI);
    plan->unwind_records = object_unwind_records(process->file->object);
    return process_sound(process, error) && arena_held(&plan->arena, plan->path, error);
}

/* An unwinder that is told of a table reads it up to its end mark, which the start files supply. */
static bool can_unwind(const struct eltool_plan *plan, struct eltool_error *error)
{
    list_each (import, plan->imports)
        if (!plan->unwind_records && (same_text(import->name, "__cxa_throw") ||
                                      same_text(import->name, "__gxx_personality_v0")))
            return refuse(error, plan->path,
                          "uses exceptions, but its unwind table has no index or no end mark; link "
                          "it without -nostartfiles and -nostdlib, and with --eh-frame-hdr");
    return true;
}

static void prepare(struct eltool_plan *plan)
{
    struct eltool_error error;
    if (!can_be_copied(plan, &error) || !record_imports(plan, &error) ||
        !record_fixups(plan, &error) || !record_steps(plan, &error) || !can_unwind(plan, &error))
        plan->refusal = keep_error(&plan->arena, &error);
    plan->is_prepared = true;
}

bool prepare_plan(struct eltool_plan *plan, struct eltool_error *error)
{
    take_lock(LOCK_PLANS);
    if (!plan->is_prepared)
        prepare(plan);
    drop_lock(LOCK_PLANS);
    return no_kept_error(&plan->refusal, plan->path, error);
}

/* $ORIGIN is settled now, for the working directory may be another when a copy calls dlopen. */
static bool read_library(struct eltool_plan *plan, struct search_paths paths,
                         struct eltool_error *error)
{
    struct eltool_target_options system = {sizeof system, .library_path = paths.library_path};
    if (!(plan->target = eltool_target_open(&system, error)))
        return false;
    plan->target->inherited_rpath = arena_text(&plan->arena, paths.inherited_rpath);
    if (!(plan->process = eltool_process_open(plan->target, plan->path, error)))
        return false;
    list_each (module, plan->process->modules)
        module_origin(plan->process, *module);
    plan->full_path = full_path_of(&plan->arena, plan->process->file);
    return is_for_this_process(plan, error) && arena_held(&plan->arena, plan->path, error);
}

struct eltool_plan *read_plan(const char *path, struct search_paths paths,
                              struct eltool_error *error)
{
    struct eltool_plan *plan = arena_bootstrap(sizeof *plan);
    if (!plan) {
        set_system_error(error, path, ENOMEM);
        return NULL;
    }
    plan->holds = 1;
    plan->descriptor = -1;
    plan->path = arena_text(&plan->arena, path);
    if (read_library(plan, paths, error))
        return plan;
    eltool_plan_close(plan);
    return NULL;
}

struct eltool_plan *eltool_plan_open(const char *path, const struct eltool_plan_options *given,
                                     struct eltool_error *error)
{
    struct eltool_plan_options options;
    struct eltool_plan *plan =
        read_options(&options, sizeof options, given, error)
            ? read_plan(path, (struct search_paths){.library_path = options.library_path}, error)
            : NULL;
    if (!plan)
        return NULL;
    for (const char *const *glob = options.private_libraries; glob && *glob; glob++)
        list_add(&plan->arena, &plan->private_libraries, arena_text(&plan->arena, *glob));
    if ((plan->descriptor = file_reopen(&object_of(plan)->file, error)) >= 0 &&
        prepare_plan(plan, error))
        return plan;
    eltool_plan_close(plan);
    return NULL;
}

void eltool_plan_close(struct eltool_plan *plan)
{
    if (!plan || --plan->holds)
        return;
    list_each (other, plan->cache)
        eltool_plan_close(*other);
    if (plan->descriptor >= 0)
        close(plan->descriptor);
    eltool_process_close(plan->process);
    eltool_target_close(plan->target);
    arena_release(&plan->arena);
}
