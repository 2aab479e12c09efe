#include "process/running.h"

#include "process/load.h"
#include "process/modules.h"
#include "process/undefined.h"
#include "system/running.h"

/* The interpreter has an entry in each namespace, and is loaded once. */
static bool is_loaded(const struct eltool_process *process, const struct mapped_object *object)
{
    const struct mapped_object *interpreter = process->running->interpreter;
    return module_of_mapped(process, object) || (interpreter && interpreter->bias == object->bias);
}

/* A new namespace knows the loader alone, and has no global scope of the program's. */
static void enter_namespace(struct eltool_process *process, unsigned namespace)
{
    const char *loader = process->interpreter && process->interpreter->object
                             ? process->interpreter->object->dynamic.soname
                             : NULL;
    process->namespace = namespace;
    process->by_name = process->by_soname = (struct map){0};
    if (loader)
        map_add(&process->arena, &process->by_soname, loader, process->interpreter);
}

/* Calls of dlclose may have left libraries in another order than new loads would give. */
static void take_order_of_list(struct eltool_process *process)
{
    for (size_t i = process->running->objects.count; i--;) {
        struct module *module = module_of_mapped(process, &process->running->objects.items[i]);
        if (!module || !module->placed)
            continue;
        TAILQ_REMOVE(&process->queue, module, order);
        TAILQ_INSERT_HEAD(&process->queue, module, order);
    }
}

/* Whatever the start has not brought in, and no earlier entry needs, was opened. */
void load_as_running(struct eltool_process *process)
{
    struct mapped_object *program = &process->running->objects.items[0];
    process->file = start_program(process, program->path,
                                  &(struct candidate){program->path, .binary = &program->binary});
    if (!process->file)
        return;
    note_mapped(process, process->file, program);
    struct map by_name = {0}, by_soname = {0};
    list_each (object, process->running->objects) {
        if (process_failed(process) || is_loaded(process, object))
            continue;
        if (object->namespace && !process->namespace) {
            by_name = process->by_name;
            by_soname = process->by_soname;
        }
        if (object->namespace != process->namespace)
            enter_namespace(process, object->namespace);
        dlopen_mapped(process, object);
    }
    if (process->namespace) {
        process->namespace = 0;
        process->by_name = by_name;
        process->by_soname = by_soname;
    }
    take_order_of_list(process);
}

/* Under RTLD_LAZY a plugin may lack a function that it never calls. */
static void note_what_is_lacking(struct eltool_process *process, struct eltool_process *running)
{
    undefined_list undefined = running->loads.count > 1 && !running->loader->machine->no_binding
                                   ? undefined_references(running)
                                   : (undefined_list){0};
    list_each (each, undefined)
        map_add(&process->arena, &process->lacked_before,
                arena_text(&process->arena, each->reference->name), process);
}

/* A file that is gone may be unpacked anew, or no longer asked for, so its old copy stands in. */
void repeat_dlopen_calls(struct eltool_process *process, struct eltool_process *running)
{
    note_what_is_lacking(process, running);
    list_each (load, running->loads) {
        struct mapped_object *object = (*load)->root->mapped;
        if (!(*load)->by_dlopen || object->namespace || process_failed(process))
            continue;
        if (object->state == ELTOOL_STATE_DELETED) {
            dlopen_file(process, object->path,
                        &(struct candidate){object->path, .binary = &object->binary});
            last_load(process)->is_assumed = true;
        } else {
            dlopen_library(process, &(struct dlopen_call){.name = object->path});
        }
        last_load(process)->may_be_global = true;
    }
}

text_list hidden_library_path(const struct eltool_process *running, struct arena *arena)
{
    text_list folders = {0};
    list_each (module, running->modules) {
        const char *path = (*module)->public.path;
        if (running->running->hides_library_path && (*module)->public.needed_by &&
            !(*module)->public.found_by)
            list_add(arena, &folders, arena_copy(arena, path, (size_t)(base_name(path) - path)));
    }
    return folders;
}
