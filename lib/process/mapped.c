/* In a running process a name leads to an entry of the loader's list, whatever is on the disk. */
#include "process/modules.h"
#include "process/search.h"
#include "system/running.h"

struct module *module_of_mapped(const struct eltool_process *process,
                                const struct mapped_object *object)
{
    return map_get_bytes(&process->by_mapped, &object, sizeof object);
}

void note_mapped(struct eltool_process *process, struct module *module,
                 struct mapped_object *object)
{
    module->mapped = object;
    module->public.state = object->state;
    map_add_bytes(&process->arena, &process->by_mapped, &module->mapped, sizeof object, module);
}

static bool answers_to(const struct mapped_object *object, const char *name)
{
    if (strchr(name, '/') && !strchr(name, '$'))
        return same_text(object->name, name);
    return same_text(base_name(object->name), base_name(name)) ||
           same_text(object->binary.object->dynamic.soname, name);
}

struct retracing {
    struct search search;
    struct mapped_object *found;
    enum eltool_found_by found_by;
};

/* The loader comes after all preloads in its list, and before all that is opened. */
static bool is_candidate(const struct search *search, const struct mapped_object *object)
{
    const struct running *running = search->process->running;
    return object->namespace == search->process->namespace && object != running->objects.items &&
           (search->kind != ELTOOL_NEED_PRELOAD || object <= running->interpreter);
}

static bool is_new(const struct eltool_process *process, const struct mapped_object *object)
{
    return object && !module_of_mapped(process, object);
}

/* The file may be gone from the path, but the loader's list has the path. */
static void compare_attempt(const struct eltool_attempt *attempt, void *data)
{
    struct retracing *retracing = data;
    struct eltool_process *process = retracing->search.process;
    if (!retracing->found || retracing->found_by)
        return;
    const char *path = retracing->found->path, *real = target_real_path(process->target, path);
    if (same_text(attempt->path, path) ||
        same_text(root_strip(&process->target->root, attempt->path), retracing->found->name) ||
        (real && same_text(real, target_real_path(process->target, attempt->path))))
        retracing->found_by = attempt->list;
}

/*
 * The search is repeated to tell how the entry was found, and to find an entry that is the same
 * file by another name. A file that has appeared since does not count.
 */
struct mapped_object *retrace_search(struct search *search)
{
    struct eltool_process *process = search->process;
    struct retracing retracing = {.search = *search};
    list_each (object, process->running->objects)
        if (!is_new(process, retracing.found) && is_candidate(search, object) &&
            answers_to(object, search->name))
            retracing.found = object;
    retracing.search.visit = compare_attempt;
    retracing.search.data = &retracing;
    run_search(&retracing.search);
    const struct binary *binary = retracing.search.found.binary;
    list_each (object, process->running->objects)
        if (binary && !is_new(process, retracing.found) && is_candidate(search, object) &&
            same_file(object->binary.id, binary->id)) {
            retracing.found = object;
            retracing.found_by = retracing.search.found_by;
        }
    if (!retracing.found && retracing.search.refusal.text)
        *search = retracing.search;
    search->found_by = retracing.found_by;
    return retracing.found;
}

static bool is_needed_by(const struct object *user, const struct mapped_object *object)
{
    list_each (need, user->dynamic.needs)
        if (answers_to(object, need->value))
            return true;
    return false;
}

/* Preloads come between the program and its own libraries, whatever has become of LD_PRELOAD. */
text_list preloads_in_list(struct eltool_process *process)
{
    const struct running *running = process->running;
    text_list names = {0};
    for (size_t i = 1; i < running->objects.count; i++) {
        const struct mapped_object *object = &running->objects.items[i];
        if (object == running->interpreter || is_needed_by(process->program->object, object))
            return names;
        list_add(&process->arena, &names, object->name);
    }
    return (text_list){0};
}
