/*
 * Loading libraries breadth first. The queue is both the work list and, in the end, the order in
 * which symbols are looked up.
 */
#include <stdlib.h>
#include <unistd.h>

#include "loader/rules.h"

struct module *new_module(struct eltool_process *process, const char *name,
                          struct module *requester, enum eltool_need_kind kind)
{
    struct module *module = arena_new(&process->arena, struct module, 1);
    if (!module)
        return NULL;
    module->public.name = name;
    module->public.needed_by = public_of(requester);
    module->public.need_kind = kind;
    module->parent = requester;
    module->last_need = &module->public.needs;
    return module;
}

void attach_binary(struct eltool_process *process, struct module *module, const char *path,
                   const char *opened_as, struct binary *binary)
{
    module->public.path = path;
    module->opened_as = opened_as;
    module->binary = binary;
    module->object = binary->object;
    list_add(&process->arena, &process->loaded, module);
    if (module->object->dynamic.soname)
        map_add(&process->arena, &process->by_soname, module->object->dynamic.soname, module);
}

struct module *loaded_as(const struct eltool_process *process, const struct binary *binary)
{
    return map_get_bytes(&process->by_file, &binary->id, sizeof binary->id);
}

void place_module(struct eltool_process *process, struct module *module)
{
    if (!module->placed)
        TAILQ_INSERT_TAIL(&process->queue, module, order);
    module->placed = true;
}

/* A filter's library goes before the filter, unless it is there already. */
static void place_before(struct eltool_process *process, struct module *module,
                         struct module *filter)
{
    if (module->expanded)
        return;
    if (module->placed)
        TAILQ_REMOVE(&process->queue, module, order);
    TAILQ_INSERT_BEFORE(filter, module, order);
    module->placed = true;
}

static void record_failure(const struct search *search, struct module *module)
{
    struct eltool_process *process = search->process;
    bool optional = search->kind == ELTOOL_NEED_PRELOAD || search->kind == ELTOOL_NEED_AUXILIARY;
    map_add(&process->arena, &process->missing, module->public.name, module);
    module->opened_as = search->found.path ? search->found.path : search->opened_as;
    add_problem(process, (struct problem){.kind = search->refusal ? ELTOOL_PROBLEM_BAD_LIBRARY
                                                                  : ELTOOL_PROBLEM_MISSING_LIBRARY,
                                          .fatal = !optional,
                                          .object = search->requester,
                                          .library = module,
                                          .subject = module->public.name,
                                          .refusal = search->refusal});
}

static struct module *module_for_result(const struct search *search, const char *name)
{
    struct eltool_process *process = search->process;
    const struct rules *rules = process->loader->rules;
    struct binary *binary = search->refusal ? NULL : search->found.binary;
    struct module *module = binary ? loaded_as(process, binary) : NULL;
    if (!module && binary && rules->is_the_loader && rules->is_the_loader(process, binary))
        module = process->interpreter;
    if (module || !(module = new_module(process, name, search->requester, search->kind)))
        return module;
    if (!binary) {
        record_failure(search, module);
        return module;
    }
    module->public.found_by =
        search->kind == ELTOOL_NEED_PRELOAD ? ELTOOL_FOUND_BY_PRELOAD : search->found_by;
    attach_binary(process, module, search->found.path, search->opened_as, binary);
    map_add_bytes(&process->arena, &process->by_file, &binary->id, sizeof binary->id, module);
    return module;
}

/* The module that a name leads to, which has no object if the library does not load. */
static struct module *request(struct eltool_process *process, struct module *requester,
                              const char *name, enum eltool_need_kind kind)
{
    const char *expanded = process->loader->rules->expand_name(process, requester, name);
    struct module *module =
        expanded ? process->loader->rules->find_loaded(process, expanded) : NULL;
    if (module && module->public.needed_by && module != process->interpreter &&
        same_text(module->public.name, expanded))
        return module;
    if (!module) {
        struct search search = {
            .process = process, .name = name, .requester = requester, .kind = kind};
        run_search(&search);
        module = module_for_result(&search, name);
    }
    if (module && module->object)
        map_add(&process->arena, &process->by_name, expanded, module);
    /* The interpreter is in the process from the start, but joins the scope only when asked for. */
    if (module && module == process->interpreter && !module->public.needed_by &&
        module != process->program) {
        module->public.name = name;
        module->public.needed_by = &requester->public;
        module->public.need_kind = kind;
    }
    return module;
}

void add_need(struct eltool_process *process, struct module *requester, const char *name,
              enum eltool_need_kind kind, struct module *module)
{
    struct eltool_need *need = arena_new(&process->arena, struct eltool_need, 1);
    if (!need)
        return;
    *need = (struct eltool_need){
        .kind = kind, .name = name, .object = &module->public, .first = !module->placed};
    *requester->last_need = need;
    requester->last_need = &need->next;
    if (module->object)
        list_add(&process->arena, &requester->dependencies, module);
}

static void preload(struct eltool_process *process, text_list names)
{
    list_each (name, names) {
        struct module *module = request(process, process->program, *name, ELTOOL_NEED_PRELOAD);
        /* One that fails is ignored, and one that is loaded already keeps its place. */
        if (!module || !module->object || module->placed)
            continue;
        add_need(process, process->program, *name, ELTOOL_NEED_PRELOAD, module);
        place_module(process, module);
    }
}

void load_preloads(struct eltool_process *process)
{
    const struct loader *loader = process->loader;
    preload(process, split_text(&process->arena, process->target->preload,
                                loader->rules->preload_separators, false));
    preload(process, loader->preloads);
}

static bool is_vdso(const char *name)
{
    return same_text(name, "linux-vdso.so.1") || same_text(name, "linux-gate.so.1") ||
           same_text(name, "linux-vdso64.so.1");
}

static void expand(struct eltool_process *process, struct module *requester)
{
    const struct rules *rules = process->loader->rules;
    static const enum eltool_need_kind kinds[] = {[ELTOOL_ENTRY_NEEDED] = ELTOOL_NEED_NEEDED,
                                                  [ELTOOL_ENTRY_FILTER] = ELTOOL_NEED_FILTER,
                                                  [ELTOOL_ENTRY_AUXILIARY] = ELTOOL_NEED_AUXILIARY};
    list_each (entry, requester->object->dynamic.needs) {
        const char *name = entry->value;
        enum eltool_need_kind kind = kinds[entry->kind];
        if (rules == &glibc_rules ? is_vdso(name) : kind != ELTOOL_NEED_NEEDED)
            continue;
        struct module *module = request(process, requester, name, kind);
        if (!module || process_failed(process))
            return;
        add_need(process, requester, name, kind, module);
        if (kind == ELTOOL_NEED_NEEDED)
            place_module(process, module);
        else
            place_before(process, module, requester);
    }
}

void load_dependencies(struct eltool_process *process)
{
    struct module *module = TAILQ_FIRST(&process->queue);
    while (module && !process_failed(process)) {
        if (module->expanded) {
            module = TAILQ_NEXT(module, order);
            continue;
        }
        /* The walk goes on from before this module, where a filter puts its libraries. */
        struct module *before = TAILQ_PREV(module, module_queue, order);
        module->expanded = true;
        if (module->object)
            expand(process, module);
        module = before ? before : TAILQ_FIRST(&process->queue);
    }
}

static void move_before(module_list list, size_t place, const struct module *module)
{
    for (size_t i = place + 1; i < list.count; i++) {
        struct module *moved = list.items[i];
        if (moved == module) {
            memmove(&list.items[place + 1], &list.items[place],
                    (i - place) * sizeof(struct module *));
            list.items[place] = moved;
            return;
        }
    }
}

module_list module_closure(struct eltool_process *process, struct module *module)
{
    module_list closure = {0};
    list_add(&process->arena, &closure, module);
    module->marked = true;
    module->walk.next = 0;
    for (size_t i = 0; i < closure.count;) {
        struct module *user = closure.items[i];
        size_t place = i;
        for (const struct eltool_need *need = user->walk.next++ ? NULL : user->public.needs; need;
             need = need->next) {
            struct module *library = module_of(need->object);
            if (library->object && !library->marked) {
                list_add(&process->arena, &closure, library);
                library->marked = true;
                library->walk.next = 0;
            }
            if (need->kind == ELTOOL_NEED_FILTER || need->kind == ELTOOL_NEED_AUXILIARY) {
                move_before(closure, place, library);
                place += closure.items[place] != user;
            }
        }
        i += place == i;
    }
    list_each (member, closure)
        (*member)->marked = false;
    return closure;
}

/* The kernel tells a program its path with the links resolved. A library keeps the one it was
 * opened by. */
const char *module_origin(struct eltool_process *process, struct module *module)
{
    char buffer[PATH_MAX];
    const char *path = module->opened_as;
    if (module->origin)
        return module->origin;
    if (module->object->kind == ELTOOL_KIND_PROGRAM && realpath(module->public.path, buffer))
        path = buffer;
    else if (*path != '/' && getcwd(buffer, sizeof buffer))
        path = say(process, "%s/%s", same_text(buffer, "/") ? "" : buffer, path);
    size_t length = (size_t)(base_name(path) - path);
    return module->origin = arena_copy(&process->arena, path, length > 1 ? length - 1 : length);
}
