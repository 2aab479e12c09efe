#include "process/process.h"

#include <bsd/string.h>

void fail_process(struct eltool_process *process, const struct eltool_error *cause)
{
    copy_error(&process->failure, cause);
    process->failure_advice = NULL;
}

/* An object has the path by which the target first opened it, which may be another link. */
const char *failure_path(const struct eltool_process *process)
{
    const char *path = process->failure.path;
    const struct module *module;
    TAILQ_FOREACH (module, &process->queue, order)
        if (module->object && same_text(module->object->path, path))
            return module->public.path;
    return path;
}

bool process_sound(const struct eltool_process *process, struct eltool_error *error)
{
    const char *path = process->file ? process->file->public.name : NULL;
    if (!process->failure.status)
        return arena_held(&process->arena, path, error) &&
               arena_held(&process->target->known.arena, path, error);
    copy_error(error, &process->failure);
    if (process->failure_advice)
        add_advice(error, process->failure_advice);
    strlcpy(error->path, failure_path(process), sizeof error->path);
    return false;
}

bool process_answered(struct eltool_process *process, struct eltool_error *error)
{
    list_each (module, process->modules)
        if (!object_is_intact((*module)->object, &process->failure))
            process->target->known.is_stale = true;
    return process_sound(process, error);
}

/* Nothing has stopped a process that runs, whatever its loader was set to allow. */
void add_problem(struct eltool_process *process, struct problem problem)
{
    if (process->running && problem.fatal)
        return;
    list_add(&process->arena, &process->problems, problem);
    process->info.loads &= !problem.fatal;
}

void add_start_up_problem(struct eltool_process *process, struct module *module,
                          const char *subject, const char *advice, const char *message)
{
    add_problem(process, (struct problem){.kind = ELTOOL_PROBLEM_START_UP,
                                          .fatal = true,
                                          .object = module,
                                          .subject = subject,
                                          .message = message,
                                          .advice = advice});
}

struct module *module_of_binary(const struct eltool_process *process, const struct binary *binary)
{
    return map_get_bytes(&process->by_file, &binary->id, sizeof binary->id);
}

const char *reason_in_full(struct eltool_process *process, struct reason reason)
{
    if (!reason.advice || !*reason.advice)
        return reason.text;
    return arena_join(&process->arena, reason.text, "; ", reason.advice);
}
