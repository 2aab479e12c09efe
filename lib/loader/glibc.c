/*
 * glibc's rules for names, symbols and order. Its search and its settings have files of their own.
 */
#include "loader/rules.h"

static struct module *find_loaded(struct eltool_process *process, const char *name)
{
    struct module *named = map_get(&process->by_name, name);
    return named ? named : map_get(&process->by_soname, name);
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
        return (wanted->index | number) & VERSION_HIDDEN ? MATCH_NONE : MATCH_FOUND;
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
    (process->loader->release >= 35 ? sort_depth_first : sort_by_moving)(process, list);
    return list;
}

static void order(struct eltool_process *process, struct module *root, module_list modules)
{
    struct arena *arena = &process->arena;
    module_list list = reversed(process, sorted(process, root, modules));
    /*
     * At the start libc goes first, since 2.39, and the loader relocates itself again at the end.
     */
    struct module *first = NULL, *last = process->opening_plugin ? NULL : process->interpreter;
    if (!process->opening_plugin && process->loader->release >= 39)
        first = map_get(&process->by_soname, "libc.so.6");
    list_reserve(arena, &process->constructor_order, process->scope.count);
    list_reserve(arena, &process->relocation_order, process->scope.count);
    if (first)
        list_add(arena, &process->relocation_order, first);
    list_each (module, list) {
        list_add(arena, &process->constructor_order, *module);
        if (*module != first && *module != last)
            list_add(arena, &process->relocation_order, *module);
    }
    if (last && last->object && last->placed)
        list_add(arena, &process->relocation_order, last);
}

/* At exit everything is sorted afresh, which need not give the reverse of the constructors. */
static module_list destructor_order(struct eltool_process *process)
{
    struct module *plugin = process->file;
    module_list direct = plugin->dependencies;
    /* What dlopen was asked for is taken to depend on all that it led to, in their sorted order. */
    if (process->info.host && !plugin->public.in_host)
        plugin->dependencies = sorted(process, plugin, module_closure(process, plugin));
    module_list list = sorted(process, process->program, process->scope);
    plugin->dependencies = direct;
    return list;
}

const struct rules glibc_rules = {
    .name = "glibc",
    .read_settings = glibc_read_settings,
    .preload_separators = " :",
    .read_paths = glibc_read_paths,
    .expand_name = glibc_expand_name,
    .find_loaded = find_loaded,
    .search = glibc_search,
    .judge = glibc_judge,
    .match = match,
    .order = order,
    .destructor_order = destructor_order,
    .place_tls = place_tls_glibc,
};
