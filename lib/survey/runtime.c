/*
 * What a process probably opens at run time. Each guess is loaded into a second process, so that
 * the search is the opener's own, and what the library needs and opens in turn comes along.
 */
#include "process/build.h"
#include "process/load.h"
#include "process/rules.h"
#include "survey/guesses.h"

struct prediction {
    struct eltool_process *process;
    struct map missed; /* names that have a row without a path */
    eltool_runtime_visitor *visit;
    void *data;
    enum eltool_evidence evidence; /* of the guess at hand */
};

static void tell(struct prediction *prediction, const char *name, const struct module *module,
                 const struct module *needer)
{
    struct eltool_process *process = prediction->process;
    const struct eltool_object *object = &module->public;
    bool is_new = object->path || map_add(&process->arena, &prediction->missed, name, prediction);
    if (is_new && !process_failed(process))
        prediction->visit(&(struct eltool_runtime){name, object->path, object->found_by,
                                                   needer->public.path, prediction->evidence},
                          prediction->data);
}

/* A new name has a row even if it leads to a file that is loaded. */
static void open_library(const struct guess *guess, void *data)
{
    struct prediction *prediction = data;
    struct eltool_process *process = prediction->process;
    const struct module *module = TAILQ_LAST(&process->queue, module_queue);
    if (process->rules->find_loaded(process, guess->name))
        return;
    prediction->evidence = guess->evidence;
    const char *name = arena_text(&process->arena, guess->name);
    const struct module *root = dlopen_from(process, guess->opener, name);
    if (root && (root->load == last_load(process) || !strchr(name, '/')))
        tell(prediction, name, root, guess->opener);
    while (root && (module = TAILQ_NEXT(module, order)))
        if (module != root)
            tell(prediction, module->public.name, module, module_of(module->public.needed_by));
}

bool eltool_process_runtime(struct eltool_process *original, eltool_runtime_visitor *visit,
                            void *data, struct eltool_error *error)
{
    const char *path = original->file->public.name;
    if (original->info.kind == ELTOOL_KIND_STATIC_PROGRAM)
        return true;
    struct eltool_process *process = build_process(original->target, path);
    struct prediction prediction = {.process = process, .visit = visit, .data = data};
    if (!process)
        return fail_memory(error, path);
    for (size_t i = 0; i < process->modules.count && !process_failed(process); i++)
        guess_dlopen_calls(process, process->modules.items[i], open_library, &prediction);
    bool answered = process_answered(process, error);
    eltool_process_close(process);
    return answered;
}
