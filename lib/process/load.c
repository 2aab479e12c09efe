#include "process/load.h"

#include "process/demands.h"
#include "process/modules.h"
#include "process/search.h"
#include "process/tls.h"
#include "system/running.h"

static struct load *begin_load(struct eltool_process *process, bool global)
{
    struct load *load = arena_new(&process->arena, struct load, 1);
    if (!load)
        return NULL;
    load->by_dlopen = process->loads.count;
    load->global = global;
    load->global_count = process->namespace ? 0 : process->global_scope.count;
    list_add(&process->arena, &process->loads, load);
    return process_failed(process) ? NULL : load;
}

static struct module *last_placed(struct eltool_process *process)
{
    return TAILQ_LAST(&process->queue, module_queue);
}

static void join_global_scope(struct eltool_process *process, module_list modules)
{
    list_each (module, modules) {
        if ((*module)->global_rank)
            continue;
        list_add(&process->arena, &process->global_scope, *module);
        (*module)->global_rank = process->global_scope.count;
    }
}

/* The load's root has been placed, and a new root follows `earlier`. */
static void complete_load(struct eltool_process *process, struct load *load, struct module *earlier)
{
    for (struct module *module = module_after(process, earlier); module;
         module = module_after(process, module)) {
        if (!module->object)
            continue;
        list_add(&process->arena, &load->added, module);
        list_add(&process->arena, &process->modules, module);
    }
    if (process_failed(process) || !load->root->object)
        return;
    load->local_scope = load->by_dlopen ? module_closure(process, load->root) : load->added;
    if (load->global)
        join_global_scope(process, load->local_scope);
    check_demands(process, load);
    check_start_up(process, load);
    number_tls_modules(process, load);
}

static struct module *add_named(struct eltool_process *process, const char *name,
                                const struct candidate *file)
{
    name = arena_text(&process->arena, name);
    struct module *module = new_module(process, name, NULL, ELTOOL_NEED_NEEDED);
    if (!module)
        return NULL;
    attach_binary(process, module, file, path_as_opened(process, name));
    place_module(process, module);
    return module;
}

struct module *start_program(struct eltool_process *process, const char *name,
                             const struct candidate *file)
{
    struct load *load = begin_load(process, true);
    struct module *program = load ? add_named(process, name, file) : NULL;
    if (!program)
        return NULL;
    process->program = load->root = program;
    bool is_dynamic = program->object->kind != ELTOOL_KIND_STATIC_PROGRAM;
    if (is_dynamic) {
        add_interpreter(process);
        process->rules->read_paths(process, NULL);
    }
    load_preloads(process);
    if (is_dynamic)
        load_dependencies(process, NULL);
    complete_load(process, load, NULL);
    place_static_tls(process, load);
    return program;
}

static void complete_dlopen(struct eltool_process *process, struct load *load,
                            struct module *earlier)
{
    load->reopens = load->root->is_opened || load->root == process->program;
    load->root->is_opened = true;
    load_dependencies(process, earlier);
    complete_load(process, load, earlier);
}

/* A file that the loader would refuse is still shown, but is in no scope. */
static bool accepts(struct eltool_process *process, struct module *module,
                    const struct candidate *file)
{
    struct reason refusal = {0};
    if (process->rules->judge(process, file, true, &refusal) == VERDICT_TAKE)
        return true;
    add_problem(process, (struct problem){.kind = ELTOOL_PROBLEM_BAD_LIBRARY,
                                          .fatal = true,
                                          .object = process->program,
                                          .library = module,
                                          .subject = module->public.name,
                                          .refusal = refusal});
    return false;
}

struct module *dlopen_file(struct eltool_process *process, const char *name,
                           const struct candidate *file)
{
    struct module *earlier = last_placed(process);
    struct load *load = begin_load(process, false);
    if (!load)
        return NULL;
    load->root = module_of_binary(process, file->binary);
    if (!load->root) {
        load->root = add_named(process, name, file);
        if (!load->root || !accepts(process, load->root, file))
            return load->root;
        load->root->parent = process->program;
        know_by_file(process, load->root);
    }
    complete_dlopen(process, load, earlier);
    return load->root;
}

void dlopen_mapped(struct eltool_process *process, struct mapped_object *object)
{
    struct module *earlier = last_placed(process);
    struct load *load = begin_load(process, false);
    const char *name = base_name(object->path);
    if (!load || !(load->root = new_module(process, name, process->program, ELTOOL_NEED_DLOPEN)))
        return;
    load->may_be_global = !object->namespace;
    load->root->public.found_by = ELTOOL_FOUND_BY_DIRECT;
    attach_mapped(process, load->root, object);
    add_need(process, process->program, name, ELTOOL_NEED_DLOPEN, load->root);
    place_module(process, load->root);
    complete_dlopen(process, load, earlier);
}

/* Like the file, a name without a slash may be in the working directory. */
static const char *name_for_dlopen(struct eltool_process *process, const char *name)
{
    struct found found;
    bool is_here = !strchr(name, '/') && !root_find_typed(&process->target->root, name, &found) &&
                   S_ISREG(found.file.status.mode);
    return is_here ? arena_join(&process->arena, ".", "/", name) : name;
}

void dlopen_library(struct eltool_process *process, const struct dlopen_call *call)
{
    struct module *earlier = last_placed(process);
    struct load *load = begin_load(process, call->global);
    if (!load)
        return;
    load->is_assumed = call->is_assumed;
    const char *name = name_for_dlopen(process, call->name);
    load->root = request_module(process, process->program, name, ELTOOL_NEED_DLOPEN);
    if (!load->root)
        return;
    add_need(process, process->program, name, ELTOOL_NEED_DLOPEN, load->root);
    place_module(process, load->root);
    complete_dlopen(process, load, earlier);
}

struct module *dlopen_from(struct eltool_process *process, struct module *caller, const char *name)
{
    struct module *earlier = last_placed(process);
    struct load *load = begin_load(process, false);
    if (!load)
        return NULL;
    load->root = request_module(process, searcher_for(process, caller), name, ELTOOL_NEED_NEEDED);
    if (!load->root)
        return NULL;
    /* The caller's paths serve for this one search, and are not inherited. */
    if (!load->root->placed)
        load->root->parent = process->program;
    place_module(process, load->root);
    complete_dlopen(process, load, earlier);
    return load->root;
}
