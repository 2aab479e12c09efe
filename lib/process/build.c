#include "process/build.h"

#include <errno.h>

#include "process/bind.h"
#include "process/load.h"
#include "process/running.h"
#include "system/loader.h"
#include "system/running.h"

/* A file is used once, and so is not remembered. The host is used for every file. */
static bool read_operand(struct eltool_process *process, const char *path, struct operand *operand)
{
    struct eltool_target *target = process->target;
    struct eltool_error *error = &process->failure;
    struct found found;
    int failure = root_find_typed(&target->root, path, &found);
    if (failure)
        return fail_to_find(error, path, failure, &found);
    bool remember = operand == &process->host_operand;
    if (remember && !target_probe(target, found.file.path, &operand->candidate, error))
        return false;
    operand->candidate.path = arena_text(&process->arena, found.file.path);
    struct binary *binary = target_known_binary(target, found.file.status.id);
    if (!binary || !binary->object) {
        binary = &operand->own;
        if (!read_binary(binary, &found.file, &process->arena, error)) {
            process->failure_advice = binary->advice;
            return false;
        }
        binary->object->short_lived = true;
    }
    operand->candidate.binary = binary;
    if (object_is_loadable(binary->object, error))
        return true;
    /* A known binary has the path by which it was first opened, which may be another link. */
    return fail_at(error, error->status, found.file.path, error->offset, "%s", error->message);
}

static bool read_host(struct eltool_process *process, const char *host)
{
    if (read_operand(process, host, &process->host_operand))
        return true;
    /* A bad host must not pass for a file that is merely not ELF. */
    if (process->failure.status == ELTOOL_WRONG_KIND)
        process->failure.status = ELTOOL_INVALID;
    return false;
}

static bool choose_loader(struct eltool_process *process, const struct object *program)
{
    process->loader = loader_for(process->target, program, &process->failure);
    if (!process->loader)
        return false;
    process->traits = &process->loader->traits;
    process->rules = rules_of(process->loader);
    return true;
}

static bool start(struct eltool_process *process, const char *name, const struct operand *operand)
{
    const struct candidate *file = &operand->candidate;
    return choose_loader(process, file->binary->object) && start_program(process, name, file) &&
           !process_failed(process);
}

static void report_unresolved(struct eltool_process *process, struct module *user)
{
    list_each (reference, user->binary->references->list) {
        if (!is_unresolved(user, reference))
            continue;
        add_problem(process, (struct problem){.kind = ELTOOL_PROBLEM_MISSING_SYMBOL,
                                              .fatal = true,
                                              .object = user,
                                              .subject = reference->name});
        return;
    }
}

static void report_failed_calls(struct eltool_process *process)
{
    if (bind_process(process))
        list_each (module, process->modules)
            if ((*module)->load->by_dlopen)
                report_unresolved(process, *module);
}

static bool has_stated_calls(const struct hosting *hosting)
{
    return hosting->calls.count && !hosting->calls.items[0].is_assumed;
}

/* Only the relocations show whether a call of dlopen fails, or the spare static TLS is enough. */
static void bind_if_needed(struct eltool_process *process, const struct hosting *hosting)
{
    bool has_late_tls = process->tls.modules > process->tls.startup_modules;
    if (has_stated_calls(hosting) && process->info.loads)
        report_failed_calls(process);
    else if (has_late_tls && (process->info.loads || hosting->is_assumed))
        bind_late_tls(process);
}

static void open_in_host(struct eltool_process *process, const struct hosting *hosting,
                         const char *path)
{
    if (process->host_operand.candidate.binary->object->kind == ELTOOL_KIND_STATIC_PROGRAM) {
        (void)fail(&process->failure, ELTOOL_UNSUPPORTED, hosting->host,
                   "is linked statically, and dlopen from such a program is not modelled");
        return;
    }
    if (!start(process, hosting->host, &process->host_operand))
        return;
    process->info.host = &process->program->public;
    process->program->load->is_assumed = hosting->is_assumed;
    list_each (call, hosting->calls)
        dlopen_library(process, call);
    struct module *module;
    TAILQ_FOREACH (module, &process->queue, order)
        module->public.in_host = true;
    process->file = dlopen_file(process, path, &process->file_operand.candidate);
    if (process_failed(process))
        return;
    list_each (part, last_load(process)->local_scope)
        (*part)->serves_file = true;
    bind_if_needed(process, hosting);
}

static void publish_order(struct eltool_process *process)
{
    const struct eltool_object **link = &process->info.objects;
    struct module *module;
    TAILQ_FOREACH (module, &process->queue, order) {
        module->public.index = process->info.object_count++;
        *link = &module->public;
        link = &module->public.next;
    }
    process->info.file = public_of(process->file);
}

static struct eltool_process *empty_process(struct eltool_target *target)
{
    target_forget_if_due(target);
    struct eltool_process *process = arena_bootstrap(sizeof *process);
    if (!process)
        return NULL;
    process->target = target;
    process->info.loads = true;
    target->open_processes++;
    TAILQ_INIT(&process->queue);
    return process;
}

static struct eltool_process *build_running(struct eltool_target *target)
{
    const struct object *program = target->running->objects.items[0].binary.object;
    struct eltool_process *process = empty_process(target);
    if (!process)
        return NULL;
    process->running = target->running;
    process->info.kind = program->kind;
    if (object_is_loadable(program, &process->failure) && choose_loader(process, program))
        load_as_running(process);
    publish_order(process);
    return process;
}

static void restart(struct eltool_process *process, const char *path)
{
    struct eltool_process *running = build_running(process->target);
    process->is_restart = true;
    if (running && running->failure.status)
        fail_process(process, &running->failure);
    if (running && !process_failed(running)) {
        process->launcher_folders = hidden_library_path(running, &process->arena);
        if (start(process, path, &process->file_operand))
            repeat_dlopen_calls(process, running);
        process->file = process->program;
    }
    close_trial(running, &process->arena);
}

void start_process(struct eltool_process *process, const struct hosting *hosting, const char *path)
{
    const char *host = hosting->host;
    process->launcher_folders = hosting->launcher_folders;
    if (process_failed(process) || (host && !read_host(process, host)))
        return;
    /* A tree of plugins may hold programs too, which are not opened by the host but run. */
    if (host && process->info.kind == ELTOOL_KIND_LIBRARY)
        open_in_host(process, hosting, path);
    else if (same_text(path, eltool_target_program(process->target)))
        restart(process, path);
    else if (start(process, path, &process->file_operand))
        process->file = process->program;
    publish_order(process);
}

struct eltool_process *new_process(struct eltool_target *target, const char *path)
{
    struct eltool_process *process = empty_process(target);
    if (process && read_operand(process, path, &process->file_operand))
        process->info.kind = object_of_file(process)->kind;
    return process;
}

struct eltool_process *build_hosted(struct eltool_target *target, const struct hosting *hosting,
                                    const char *path)
{
    struct eltool_process *process = new_process(target, path);
    if (process)
        start_process(process, hosting, path);
    return process;
}

struct eltool_process *build_process(struct eltool_target *target, const char *path)
{
    struct hosting hosting = hosting_of_target(target);
    return build_hosted(target, &hosting, path);
}

static struct eltool_process *if_sound(struct eltool_process *process, const char *path,
                                       struct eltool_error *error)
{
    if (!process) {
        set_system_error(error, path, ENOMEM);
        return NULL;
    }
    if (process_sound(process, error))
        return process;
    eltool_process_close(process);
    return NULL;
}

struct eltool_process *eltool_process_open(struct eltool_target *target, const char *path,
                                           struct eltool_error *error)
{
    return if_sound(build_process(target, path), path, error);
}

struct eltool_process *eltool_process_open_running(struct eltool_target *target,
                                                   struct eltool_error *error)
{
    if (target->running)
        return if_sound(build_running(target), NULL, error);
    (void)fail(error, ELTOOL_INVALID, NULL, "the target was opened without a pid");
    return NULL;
}

void eltool_process_close(struct eltool_process *process)
{
    if (!process)
        return;
    process->target->open_processes--;
    object_close(process->file_operand.own.object);
    object_close(process->host_operand.own.object);
    arena_release(&process->arena);
}

void close_trial(struct eltool_process *process, struct arena *asker)
{
    asker->exhausted |=
        !process || process->arena.exhausted || process->target->known.arena.exhausted;
    if (process)
        keep_lack_of_memory(asker, &process->failure);
    eltool_process_close(process);
}

const struct eltool_process_info *eltool_process_info(const struct eltool_process *process)
{
    return &process->info;
}
