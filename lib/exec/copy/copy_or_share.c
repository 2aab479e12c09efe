/*
 * Which libraries of a set become copies: the libraries that the user has chosen, and any that need
 * or bind to a copy, to what only the group's global scope has, or lazily to what nothing has yet.
 * The rest are shared.
 */
#include <dlfcn.h>

#include "elf/linkage.h"
#include "exec/copy/copy.h"
#include "exec/copy/scope.h"
#include "exec/link_maps.h"

/* A process has one C library, and one unwinder that knows all copies. */
static bool must_be_shared(const struct eltool_process *process, const struct module *module)
{
    const char *soname = module->object->dynamic.soname;
    return module == process->interpreter || comes_with_libc(process->traits, soname) ||
           same_text(soname, "libgcc_s.so.1");
}

static struct bindings bindings_of(struct eltool_process *process, struct module *user)
{
    const struct symbols *symbols = user->object->symbols;
    struct bindings bindings = {0};
    for (uint32_t i = 0; (i = next_import(user->object, i));) {
        struct reference reference = reference_to(symbols, i, LOOKUP_PLT);
        struct module *provider = resolve(process, user, &reference).module;
        if (provider && !provider->marked) {
            provider->marked = true;
            list_add(&process->arena, &bindings.providers, provider);
        }
        if (!provider && !is_weak(&symbols->entries[i]))
            list_add(&process->arena, &bindings.undefined, symbol_name(symbols, i));
    }
    list_each (provider, bindings.providers)
        (*provider)->marked = false;
    return bindings;
}

/* The first library of a group is a copy whatever it binds to. */
static bool predict_bindings(const struct set *set, struct eltool_error *error)
{
    struct eltool_plan *plan = set->plan;
    const struct module *settled = is_first_set(set) ? plan->process->file : NULL;
    struct eltool_process *process = plan->process;
    take_lock(LOCK_PLANS);
    if (!plan->bindings && order_loads(process) &&
        (plan->bindings = arena_new(&process->arena, struct bindings, process->info.object_count)))
        list_each (module, process->modules)
            if (*module != settled && !must_be_shared(process, *module))
                plan->bindings[(*module)->public.index] = bindings_of(process, *module);
    bool is_sound = process_sound(process, error);
    drop_lock(LOCK_PLANS);
    return is_sound;
}

/* The walk stops at an earlier copy, whose dependencies are loaded already. */
static void mark_reached(struct set *set, library_list visible, const struct module *user)
{
    part_of(set, user)->is_reached = true;
    for (const struct eltool_need *need = user->public.needs; need; need = need->next) {
        const struct module *module = module_of(need->object);
        struct part *part = part_of(set, module);
        if (need->kind == ELTOOL_NEED_PRELOAD || part->is_reached || part->library.copy)
            continue;
        part->library.copy = copy_named(visible, need->name);
        if (!part->library.copy && module->object)
            part->library.copy = copy_of_file(visible, module->binary->id);
        if (!part->library.copy)
            mark_reached(set, visible, module);
    }
}

static bool binds_to_one_of(const struct module *module, library_list libraries)
{
    const struct symbols *symbols = module->object->symbols;
    for (uint32_t i = 0; libraries.count && (i = next_import(module->object, i));)
        if (find_in_copies(libraries, query_for(symbol_name(symbols, i), symbol_version(symbols, i),
                                                LOOKUP_PLT))
                .copy)
            return true;
    return false;
}

/* The system's loader would miss such symbols: to it a group's shared libraries are not global. */
static bool needs_global_of_group(const struct set *set, const struct module *module,
                                  library_list global)
{
    list_each (name, set->plan->bindings[module->public.index].undefined)
        list_each (library, global)
            if (library->handle && dlsym(library->handle, *name) && !dlsym(RTLD_DEFAULT, *name))
                return true;
    return false;
}

/* A later copy may bring the definition, and the system's loader would never see that copy. */
static bool awaits_definition(const struct set *set, const struct module *module)
{
    if (!binds_lazily(set, module->object))
        return false;
    list_each (name, set->plan->bindings[module->public.index].undefined)
        if (!dlsym(RTLD_DEFAULT, *name))
            return !handle_of(module->opened_as);
    return false;
}

static bool is_chosen(const struct set *set, const struct module *module)
{
    text_list globs = set->group->plan->private_libraries;
    const char *soname = module->object->dynamic.soname;
    return matches_any(globs, base_name(module->public.name)) ||
           (soname && matches_any(globs, soname));
}

static bool is_copy(const struct set *set, const struct module *module)
{
    return part_of(set, module)->is_new_copy || part_of(set, module)->library.copy;
}

static bool uses_a_copy(const struct set *set, const struct module *user)
{
    for (const struct eltool_need *need = user->public.needs; need; need = need->next)
        if (is_copy(set, module_of(need->object)))
            return true;
    list_each (provider, set->plan->bindings[user->public.index].providers)
        if (is_copy(set, *provider))
            return true;
    return false;
}

static bool is_undecided(const struct set *set, const struct module *module)
{
    const struct part *part = part_of(set, module);
    return part->is_reached && !part->is_new_copy && !must_be_shared(set->plan->process, module);
}

/* Says whether any library has become a copy. */
static bool copy_the_users(struct set *set)
{
    bool any = false;
    list_each (module, set->plan->process->modules)
        if (is_undecided(set, *module) && uses_a_copy(set, *module))
            any = part_of(set, *module)->is_new_copy = true;
    return any;
}

bool choose_copies(struct set *set, struct eltool_error *error)
{
    const struct eltool_process *process = set->plan->process;
    const struct group *group = set->group;
    bool is_first = is_first_set(set);
    set->parts = arena_new(&set->arena, struct part, process->info.object_count);
    if (!arena_held(&set->arena, set->plan->path, error) || !predict_bindings(set, error))
        return false;
    mark_reached(set, all_visible(&set->arena, group), process->file);
    part_of(set, process->file)->is_new_copy = is_first;
    library_list global =
        is_first ? scopes_ahead(&set->arena, group) : search_order(&set->arena, group, NULL);
    list_each (module, process->modules)
        if (is_undecided(set, *module))
            part_of(set, *module)->is_new_copy =
                is_chosen(set, *module) || binds_to_one_of(*module, global) ||
                needs_global_of_group(set, *module, global) || awaits_definition(set, *module);
    while (copy_the_users(set))
        continue;
    return arena_held(&set->arena, set->plan->path, error);
}
