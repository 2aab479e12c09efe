#include "process/modules.h"

#include "process/search.h"
#include "system/running.h"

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
    module->load = last_load(process);
    module->last_need = &module->public.needs;
    return module;
}

void attach_binary(struct eltool_process *process, struct module *module,
                   const struct candidate *file, const char *opened_as)
{
    module->public.path = file->path;
    module->opened_as = opened_as;
    module->binary = file->binary;
    module->object = file->binary->object;
    list_add(&process->arena, &module->load->mapped, module);
    if (module->object->dynamic.soname)
        map_add(&process->arena, &process->by_soname, module->object->dynamic.soname, module);
}

void know_by_file(struct eltool_process *process, struct module *module)
{
    const struct file_id *id = &module->binary->id;
    map_add_bytes(&process->arena, &process->by_file, id, sizeof *id, module);
}

void attach_mapped(struct eltool_process *process, struct module *module,
                   struct mapped_object *object)
{
    attach_binary(process, module, &(struct candidate){object->path, .binary = &object->binary},
                  object->path);
    note_mapped(process, module, object);
}

void place_module(struct eltool_process *process, struct module *module)
{
    if (module->placed)
        return;
    TAILQ_INSERT_TAIL(&process->queue, module, order);
    module->placed = true;
    module->load = last_load(process);
}

/* A filter's library goes before the filter, unless it is earlier already. */
static void place_before(struct eltool_process *process, struct module *module,
                         struct module *filter)
{
    if (module->expanded)
        return;
    if (module->placed)
        TAILQ_REMOVE(&process->queue, module, order);
    TAILQ_INSERT_BEFORE(filter, module, order);
    module->placed = true;
    module->load = filter->load;
}

static void record_failure(const struct search *search, struct module *module)
{
    struct eltool_process *process = search->process;
    bool optional = search->kind == ELTOOL_NEED_PRELOAD || search->kind == ELTOOL_NEED_AUXILIARY;
    map_add(&process->arena, &process->missing, module->public.name, module);
    module->opened_as = search->found.path ? search->found.path : search->opened_as;
    add_problem(process,
                (struct problem){.kind = search->refusal.text ? ELTOOL_PROBLEM_BAD_LIBRARY
                                                              : ELTOOL_PROBLEM_MISSING_LIBRARY,
                                 .fatal = !optional,
                                 .object = search->requester,
                                 .library = module,
                                 .subject = module->public.name,
                                 .refusal = search->refusal});
}

static struct module *loaded_already(struct eltool_process *process, struct binary *binary)
{
    struct module *module = module_of_binary(process, binary);
    if (!module && process->rules->is_the_loader && process->rules->is_the_loader(process, binary))
        return process->interpreter;
    return module;
}

static struct module *module_for_result(const struct search *search, const char *name)
{
    struct eltool_process *process = search->process;
    struct binary *binary = search->refusal.text ? NULL : search->found.binary;
    struct module *module = binary ? loaded_already(process, binary) : NULL;
    if (module)
        return module;
    module = new_module(process, name, search->requester, search->kind);
    if (module && !binary)
        record_failure(search, module);
    if (!module || !binary)
        return module;
    module->public.found_by =
        search->kind == ELTOOL_NEED_PRELOAD ? ELTOOL_FOUND_BY_PRELOAD : search->found_by;
    attach_binary(process, module, &search->found, search->opened_as);
    know_by_file(process, module);
    return module;
}

static struct module *module_in_list(struct search *search)
{
    struct eltool_process *process = search->process;
    const char *name = search->name;
    struct mapped_object *object = retrace_search(search);
    if (!object)
        return module_for_result(search, name);
    struct module *module = module_of_mapped(process, object);
    if (module || !(module = new_module(process, name, search->requester, search->kind)))
        return module;
    module->public.found_by =
        search->kind == ELTOOL_NEED_PRELOAD ? ELTOOL_FOUND_BY_PRELOAD : search->found_by;
    attach_mapped(process, module, object);
    return module;
}

static struct module *search_for(struct eltool_process *process, struct module *requester,
                                 const char *name, enum eltool_need_kind kind)
{
    struct search search = {.process = process,
                            .name = name,
                            .requester = requester,
                            .kind = kind,
                            .by_dlopen = last_load(process)->by_dlopen};
    if (process->running)
        return module_in_list(&search);
    run_search(&search);
    return module_for_result(&search, name);
}

struct module *request_module(struct eltool_process *process, struct module *requester,
                              const char *name, enum eltool_need_kind kind)
{
    const struct rules *rules = process->rules;
    const char *expanded =
        is_typed_path(name, kind) ? name : rules->expand_name(process, requester, name);
    struct module *module = expanded ? rules->find_loaded(process, expanded) : NULL;
    if (!module)
        module = search_for(process, requester, name, kind);
    if (!module || !module->object)
        return module;
    map_add(&process->arena, &process->by_name, expanded, module);
    /* The interpreter is in the process from the start, but joins a scope only when asked for. */
    if (module == process->interpreter && !module->public.needed_by && module != process->program) {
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
    if (module->object && kind != ELTOOL_NEED_DLOPEN)
        list_add(&process->arena, &requester->dependencies, module);
}

static void preload(struct eltool_process *process, text_list names)
{
    list_each (name, names) {
        struct module *module =
            request_module(process, process->program, *name, ELTOOL_NEED_PRELOAD);
        /* A preload that fails is ignored, and a loaded library keeps its place. */
        if (!module || !module->object || module->placed)
            continue;
        add_need(process, process->program, *name, ELTOOL_NEED_PRELOAD, module);
        place_module(process, module);
    }
}

static void ignore_preloads(struct eltool_process *process, text_list names, const char *why,
                            const char *advice)
{
    list_each (name, names)
        add_problem(process, (struct problem){
                                 .kind = ELTOOL_PROBLEM_IGNORED_PRELOAD,
                                 .object = process->program,
                                 .subject = *name,
                                 .message = say(process, "%s, so %s is not preloaded", why, *name),
                                 .advice = advice});
}

void load_preloads(struct eltool_process *process)
{
    text_list names = split_text(&process->arena, process->target->preload,
                                 process->traits->preload_separators, false);
    if (process->program->object->kind == ELTOOL_KIND_STATIC_PROGRAM) {
        ignore_preloads(process, names, "is statically linked and has no loader",
                        "link the program dynamically, or link the hook into it with -Wl,--wrap");
        return;
    }
    if (process->running)
        preload(process, preloads_in_list(process));
    if (names.count && privilege_of(process))
        ignore_preloads(
            process, names,
            say(process, "%s and runs in secure-execution mode", privilege_of(process)),
            "link the program with the library, or run a copy of it that has no such privilege");
    else
        preload(process, names);
    preload(process, process->loader->preloads);
}

static bool is_vdso(const char *name)
{
    return same_text(name, "linux-vdso.so.1") || same_text(name, "linux-gate.so.1") ||
           same_text(name, "linux-vdso64.so.1");
}

static bool is_ignored(const struct traits *traits, const struct eltool_entry *entry)
{
    if (entry->kind != ELTOOL_ENTRY_NEEDED && !traits->loads_filters)
        return true;
    return traits->matches_vdso_by_name && is_vdso(entry->value);
}

static void expand(struct eltool_process *process, struct module *requester)
{
    static const enum eltool_need_kind kinds[] = {[ELTOOL_ENTRY_NEEDED] = ELTOOL_NEED_NEEDED,
                                                  [ELTOOL_ENTRY_FILTER] = ELTOOL_NEED_FILTER,
                                                  [ELTOOL_ENTRY_AUXILIARY] = ELTOOL_NEED_AUXILIARY};
    list_each (entry, requester->object->dynamic.needs) {
        const char *name = entry->value;
        enum eltool_need_kind kind = kinds[entry->kind];
        if (is_ignored(process->traits, entry))
            continue;
        struct module *module = request_module(process, requester, name, kind);
        if (!module || process_failed(process))
            return;
        add_need(process, requester, name, kind, module);
        if (kind == ELTOOL_NEED_NEEDED)
            place_module(process, module);
        else
            place_before(process, module, requester);
    }
}

void load_dependencies(struct eltool_process *process, struct module *earlier)
{
    struct module *module = module_after(process, earlier);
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
        module = module_after(process, before);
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
            if (library->object && !library->marked && need->kind != ELTOOL_NEED_DLOPEN) {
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

void mark_with_dependencies(struct module *module, bool marked)
{
    module->marked = marked;
    list_each (dependency, module->dependencies)
        (*dependency)->marked = marked;
}
