/* glibc's rules for names, symbols and order. */
#include "process/glibc_search.h"
#include "process/lookup.h"
#include "process/order.h"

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

/* The module that was asked for comes first, even if its filter's library is before it in the
 * scope. */
static module_list sorted(struct eltool_process *process, struct module *root, module_list modules)
{
    module_list list = {0};
    list_reserve(&process->arena, &list, modules.count + 1);
    list_add(&process->arena, &list, root);
    list_each (module, modules)
        if (*module != root)
            list_add(&process->arena, &list, *module);
    (process->traits->sorts_depth_first ? sort_depth_first : sort_by_moving)(process, list);
    return list;
}

/* At the start libc may go first, and the loader relocates itself again at the end. */
static void order(struct eltool_process *process, struct load *load)
{
    struct arena *arena = &process->arena;
    struct module *first = NULL, *last = load->by_dlopen ? NULL : process->interpreter;
    if (!load->by_dlopen && process->traits->relocates_libc_first)
        first = map_get(&process->by_soname, "libc.so.6");
    if (first && first->load != load)
        first = NULL;
    load->constructor_order = reversed(process, sorted(process, load->root, load->added));
    if (first)
        list_add(arena, &load->relocation_order, first);
    list_each (module, load->constructor_order)
        if (*module != first && *module != last)
            list_add(arena, &load->relocation_order, *module);
    if (last && last->object && last->placed && last->load == load)
        list_add(arena, &load->relocation_order, last);
}

static bool resorts_its_root(const struct load *load)
{
    return load->by_dlopen && !load->reopens && load->local_scope.count;
}

/* At exit everything is sorted afresh, which need not give the reverse of the constructors. */
static module_list destructor_order(struct eltool_process *process)
{
    module_list *direct = arena_new(&process->arena, module_list, process->loads.count);
    if (!direct)
        return (module_list){0};
    /* What dlopen was asked for is taken to depend on all that it led to, in their sorted order. */
    for (size_t i = 0; i < process->loads.count; i++) {
        const struct load *load = process->loads.items[i];
        direct[i] = load->root->dependencies;
        if (resorts_its_root(load))
            load->root->dependencies = sorted(process, load->root, load->local_scope);
    }
    module_list list = sorted(process, process->program, process->modules);
    for (size_t i = process->loads.count; i--;)
        process->loads.items[i]->root->dependencies = direct[i];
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
