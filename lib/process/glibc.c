/* glibc's rules for names, symbols and order. */
#include "process/lookup.h"
#include "process/search.h"
#include "system/references.h"

static struct module *find_loaded(struct eltool_process *process, const char *name)
{
    struct module *named = map_get(&process->by_name, name);
    return named ? named : map_get(&process->by_soname, root_strip(&process->target->root, name));
}

static enum match match_version(const struct symbols *symbols, uint32_t index,
                                const struct query *query)
{
    unsigned number = symbol_version_index(symbols, index);
    const struct version *wanted = query->version, *offered = symbol_version(symbols, index);
    if (!symbols->version_indexes)
        return MATCH_FOUND;
    if (wanted && offered)
        return same_version(offered, wanted) ? MATCH_FOUND : MATCH_NONE;
    if (wanted)
        return (wanted->index | number) & VERSION_HIDDEN ? MATCH_NONE : MATCH_UNVERSIONED;
    /* A reference without a version is older than all versions, and so takes the first. */
    if ((number & VERSION_INDEX) <= (query->by_dlsym ? VER_NDX_GLOBAL : VER_NDX_GLOBAL + 1U))
        return MATCH_FOUND;
    return number & VERSION_HIDDEN ? MATCH_NONE : MATCH_IF_ALONE;
}

static enum match match(const struct symbols *symbols, uint32_t index, const struct query *query)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    if ((!symbol->st_value && symbol->st_shndx != SHN_ABS && type != STT_TLS) ||
        (query->class == LOOKUP_PLT && symbol->st_shndx == SHN_UNDEF) ||
        (!is_plain_symbol_type(type) && type != STT_GNU_IFUNC))
        return MATCH_NONE;
    enum match result = match_version(symbols, index, query);
    if (result != MATCH_NONE && (symbol_is_hidden(symbol) || !is_shared_binding(symbol)))
        return MATCH_REFUSED;
    return result;
}

static void sort(struct eltool_process *process, module_list modules)
{
    (process->traits->sorts_depth_first ? sort_depth_first : sort_by_moving)(process, modules);
}

/* The root comes first, even if its filter's library is before it in the scope, or in a cycle. */
static module_list sorted(struct eltool_process *process, struct module *root, module_list modules)
{
    module_list list = with_first(process, root, modules);
    sort(process, list);
    return with_first(process, root, list);
}

/* The sorts follow `dependencies`, which glibc rewrites as it goes. Two functions undo that. */
static module_list *save_dependencies(struct eltool_process *process)
{
    module_list *saved = arena_new(&process->arena, module_list, process->modules.count);
    for (size_t i = 0; saved && i < process->modules.count; i++)
        saved[i] = process->modules.items[i]->dependencies;
    return saved;
}

static void restore_dependencies(struct eltool_process *process, const module_list *saved)
{
    for (size_t i = 0; i < process->modules.count; i++)
        process->modules.items[i]->dependencies = saved[i];
}

/*
 * A load sorts all of its local scope, earlier modules included. A new root depends on nothing
 * during the sort, and every root afterwards on the whole result, which later sorts see.
 */
static module_list sort_load(struct eltool_process *process, const struct load *load)
{
    if (load->reopens || !load->local_scope.count)
        return (module_list){0};
    if (load->root->load == load)
        load->root->dependencies = (module_list){0};
    return load->root->dependencies = sorted(process, load->root, load->local_scope);
}

static void order_constructors(struct eltool_process *process, struct load *load)
{
    module_list scope = reversed(process, sort_load(process, load));
    list_each (module, load->added)
        (*module)->marked = true;
    list_each (module, scope)
        if ((*module)->marked)
            list_add(&process->arena, &load->constructor_order, *module);
    list_each (module, load->added)
        (*module)->marked = false;
}

/* Each sort depends on the earlier sorts, so all loads are sorted at once. */
static void order_all_constructors(struct eltool_process *process)
{
    const module_list *saved = save_dependencies(process);
    if (!saved)
        return;
    list_each (load, process->loads)
        if (!process_failed(process))
            order_constructors(process, *load);
    restore_dependencies(process, saved);
}

/* At the start libc may go first, and the loader relocates itself again at the end. */
static void order(struct eltool_process *process, struct load *load)
{
    struct arena *arena = &process->arena;
    struct module *first = NULL, *last = load->by_dlopen ? NULL : process->interpreter;
    if (!load->by_dlopen)
        order_all_constructors(process);
    if (!load->by_dlopen && process->traits->relocates_libc_first)
        first = map_get(&process->by_soname, "libc.so.6");
    if (first && first->load != load)
        first = NULL;
    if (first)
        list_add(arena, &load->relocation_order, first);
    list_each (module, load->constructor_order)
        if (*module != first && *module != last)
            list_add(arena, &load->relocation_order, *module);
    if (last && last->object && last->placed && last->load == load)
        list_add(arena, &load->relocation_order, last);
}

/* glibc's notes on a module, which keep the module and its providers from an early unload. */
struct ties {
    module_list bound_to; /* providers that are not dependencies, in the order of binding */
    bool is_pinned;
};

static bool can_be_unloaded(const struct module *module, const struct ties *ties)
{
    return module->load->by_dlopen && !(module->object->dynamic.flags_1 & DF_1_NODELETE) &&
           !ties[module->public.index].is_pinned;
}

static void note_ties(struct eltool_process *process, struct module *user, struct ties *ties)
{
    module_list *bound_to = &ties[user->public.index].bound_to;
    for (size_t i = 0; user->bindings && i < user->binary->references->list.count; i++) {
        struct definition found = user->bindings[i];
        if (!found.module || !found.index)
            continue;
        if (ELF64_ST_BIND(symbol_of(found)->st_info) == STB_GNU_UNIQUE)
            ties[found.module->public.index].is_pinned = true;
        if (found.module == user || !can_be_unloaded(found.module, ties) ||
            has_module(user->dependencies, found.module) || has_module(*bound_to, found.module))
            continue;
        if (process->traits->spreads_nodelete && !can_be_unloaded(user, ties))
            ties[found.module->public.index].is_pinned = true;
        else
            list_add(&process->arena, bound_to, found.module);
    }
}

/* The older sort drops a tie that goes against a dependency. The newer sort runs twice instead. */
static module_list with_ties(struct eltool_process *process, struct module *user,
                             module_list bound_to)
{
    module_list all = {0};
    list_each (module, user->dependencies)
        list_add(&process->arena, &all, *module);
    for (size_t i = bound_to.count; i--;)
        if (process->traits->sorts_depth_first ||
            !has_module(bound_to.items[i]->dependencies, user))
            list_add(&process->arena, &all, bound_to.items[i]);
    return all;
}

static module_list sort_at_exit(struct eltool_process *process, const struct ties *ties)
{
    module_list *untied = save_dependencies(process), *tied = save_dependencies(process);
    if (!untied || !tied)
        return (module_list){0};
    bool has_ties = false;
    for (size_t i = 0; i < process->modules.count; i++) {
        struct module *user = process->modules.items[i];
        tied[i] = with_ties(process, user, ties[user->public.index].bound_to);
        has_ties |= ties[user->public.index].bound_to.count != 0;
    }
    module_list list = with_first(process, process->program, process->modules);
    restore_dependencies(process, tied);
    sort(process, list);
    restore_dependencies(process, untied);
    if (has_ties && process->traits->sorts_depth_first)
        sort(process, list);
    if (has_ties && process->traits->leaves_program_in_place)
        return list;
    return with_first(process, process->program, list);
}

/* At exit everything is sorted afresh, which need not give the reverse of the constructors. */
static module_list destructor_order(struct eltool_process *process)
{
    const module_list *saved = save_dependencies(process);
    struct ties *ties = arena_new(&process->arena, struct ties, process->info.object_count);
    if (!saved || !ties)
        return (module_list){0};
    list_each (load, process->loads) {
        if (process_failed(process))
            break;
        sort_load(process, *load);
        list_each (module, (*load)->relocation_order)
            note_ties(process, *module, ties);
    }
    module_list list = sort_at_exit(process, ties);
    restore_dependencies(process, saved);
    return list;
}

const struct rules glibc_rules = {
    .read_paths = glibc_read_paths,
    .expand_name = glibc_expand_name,
    .find_loaded = find_loaded,
    .search = glibc_search,
    .judge = glibc_judge,
    .match = match,
    .order = order,
    .destructor_order = destructor_order,
};
