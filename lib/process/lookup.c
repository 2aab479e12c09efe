#include "process/lookup.h"

struct query query_for(const char *name, const struct version *version, enum lookup_class class)
{
    struct query query = {.name = name, .version = version, .class = class};
    query.hash = gnu_hash(name, &query.length);
    return query;
}

struct query dlsym_query(const char *name, const char *version, struct version *exact)
{
    *exact = (struct version){
        .name = version, .hash = version ? sysv_hash(version) : 0, .index = VERSION_HIDDEN};
    struct query query = query_for(name, version ? exact : NULL, LOOKUP_DATA);
    query.by_dlsym = true;
    return query;
}

bool read_provider(struct eltool_process *process, struct object *object, struct provider *provider)
{
    const struct hash_table *hash = object_hash_table(object, &process->failure);
    if (hash)
        *provider = (struct provider){.hash = *hash, .symbols = object->symbols};
    return hash;
}

static bool open_module(struct eltool_process *process, struct module *module)
{
    struct provider *provider = arena_new(&process->arena, struct provider, 1);
    if (!provider || !read_provider(process, module->object, provider))
        return false;
    provider->module = module;
    module->provider = provider;
    module->symbolic = process->traits->honours_symbolic && object_is_symbolic(module->object);
    return true;
}

static bool was_global(const struct load *load, const struct module *module)
{
    return module->global_rank && module->global_rank <= load->global_count;
}

/* Leaves out the modules that were global when the load began. */
static provider_list providers_of(struct eltool_process *process, module_list modules,
                                  const struct load *load)
{
    provider_list providers = {0};
    list_reserve(&process->arena, &providers, modules.count);
    list_each (module, modules)
        if (!was_global(load, *module))
            list_add(&process->arena, &providers, *(*module)->provider);
    return providers;
}

bool open_scopes(struct eltool_process *process)
{
    const struct machine *machine = process->loader->machine;
    if (process_failed(process) || process->open_loads == process->loads.count)
        return !process_failed(process);
    if (machine->no_binding)
        return fail(&process->failure, ELTOOL_UNSUPPORTED, process->file->public.name,
                    "its symbols cannot be resolved: %s", machine->no_binding);
    list_each (module, process->modules)
        if (!(*module)->provider && !open_module(process, *module))
            return false;
    for (; process->open_loads < process->loads.count; process->open_loads++) {
        struct load *load = process->loads.items[process->open_loads];
        load->providers = providers_of(process, load->local_scope, load);
        for (size_t i = 0; load->may_be_global && i < load->added.count; i++)
            list_add(&process->arena, &process->possibly_global, *load->added.items[i]->provider);
    }
    if (last_load(process)->by_dlopen)
        process->global_providers =
            providers_of(process, process->global_scope, process->loads.items[0]);
    return !process_failed(process);
}

static bool has_name(const struct symbols *symbols, uint32_t index, const struct query *query)
{
    uint64_t offset = symbols->entries[index].st_name;
    if (!fits(offset, query->length + 1, symbols->strings.size))
        return false;
    const char *name = (const char *)symbols->strings.data + offset;
    return name == query->name || !memcmp(name, query->name, query->length + 1);
}

static uint32_t first_in_chain(const struct hash_table *table, struct query *query)
{
    if (!table->gnu && !query->has_sysv_hash) {
        query->sysv_hash = sysv_hash(query->name);
        query->has_sysv_hash = true;
    }
    return hash_bucket(table, (table->gnu ? query->hash : query->sysv_hash) % table->bucket_count);
}

static uint32_t walk_chain(struct eltool_process *process, const struct provider *provider,
                           struct query *query)
{
    const struct hash_table *table = &provider->hash;
    uint32_t fallback = 0, fallbacks = 0;
    for (uint32_t index = hash_skip_ahead(table, first_in_chain(table, query), query->hash); index;
         index = hash_next(table, index)) {
        if (++process->lookup_work > MOST_LOOKUP_WORK)
            return fail(&process->failure, ELTOOL_LIMIT, provider->symbols->object->path,
                        "its hash chains are too long for the symbols to be looked up");
        if (!hash_may_match(table, index, query->hash))
            continue;
        process->lookup_work += 1 + query->length / 64;
        if (!has_name(provider->symbols, index, query))
            continue;
        enum match match = process->rules->match(provider->symbols, index, query);
        if (match == MATCH_UNVERSIONED)
            match = process->traits->prefers_exact_version ? MATCH_IF_ALONE : MATCH_FOUND;
        if (match == MATCH_FOUND || match == MATCH_REFUSED)
            return match == MATCH_FOUND ? index : 0;
        if (match == MATCH_IF_ALONE && !fallbacks++)
            fallback = index;
    }
    return fallbacks == 1 ? fallback : 0;
}

uint32_t find_in_provider(struct eltool_process *process, const struct provider *provider,
                          struct query *query)
{
    return may_define(&provider->hash, query->hash) ? walk_chain(process, provider, query) : 0;
}

static struct definition find_among(struct eltool_process *process,
                                    const struct provider *providers, size_t count,
                                    struct query *query)
{
    for (size_t i = 0; i < count; i++) {
        const struct provider *provider = &providers[i];
        if (!may_define(&provider->hash, query->hash) ||
            (query->class == LOOKUP_COPY && provider->module == process->program))
            continue;
        uint32_t index = walk_chain(process, provider, query);
        if (index)
            return (struct definition){provider->module, index};
    }
    return (struct definition){0};
}

struct definition find_in_scopes(struct eltool_process *process, const struct load *load,
                                 struct query *query)
{
    struct definition found =
        find_among(process, process->global_providers.items, load->global_count, query);
    if (!found.module)
        found = find_among(process, load->providers.items, load->providers.count, query);
    if (!found.module)
        found = find_among(process, process->possibly_global.items, process->possibly_global.count,
                           query);
    return found;
}

size_t place_in_scopes(const struct load *load, const struct module *module)
{
    if (was_global(load, module) ||
        (!load->by_dlopen && module->load == load && module->global_rank))
        return module->global_rank - 1;
    for (size_t i = 0; i < load->providers.count; i++)
        if (load->providers.items[i].module == module)
            return load->global_count + i;
    return SIZE_MAX;
}

bool is_in_scopes(const struct load *load, const struct module *module)
{
    return module->load == load || place_in_scopes(load, module) != SIZE_MAX;
}
