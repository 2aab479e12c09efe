/* Looking a name up: through the scope in order, and in each object through its own hash table. */
#include "loader/lookup.h"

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

bool open_scope(struct eltool_process *process)
{
    const struct machine *machine = process->loader->machine;
    if (process->providers || process_failed(process))
        return !process_failed(process);
    if (machine->no_binding)
        return fail(&process->failure, ELTOOL_UNSUPPORTED, process->file->public.name,
                    "its symbols cannot be resolved: %s", machine->no_binding);
    process->providers = arena_new(&process->arena, struct provider, process->scope.count);
    for (size_t i = 0; process->providers && i < process->scope.count; i++) {
        struct module *module = process->scope.items[i];
        if (!read_provider(process, module->object, &process->providers[i]))
            return false;
        process->providers[i].module = module;
        module->provider = &process->providers[i];
        module->symbolic =
            process->loader->rules == &glibc_rules && object_is_symbolic(module->object);
    }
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
        enum match match = process->loader->rules->match(provider->symbols, index, query);
        if (match == MATCH_FOUND || match == MATCH_REFUSED)
            return match == MATCH_FOUND ? index : 0;
        if (match == MATCH_IF_ALONE && !fallbacks++)
            fallback = index;
    }
    return fallbacks == 1 ? fallback : 0;
}

static inline bool may_define(const struct hash_table *table, uint32_t hash)
{
    return table->bloom ? bloom_admits(table, hash) : table->bucket_count != 0;
}

uint32_t find_in_provider(struct eltool_process *process, const struct provider *provider,
                          struct query *query)
{
    return may_define(&provider->hash, query->hash) ? walk_chain(process, provider, query) : 0;
}

/* What the host loaded at its start does not see what it opens later. */
struct definition find_in_scope(struct eltool_process *process, const struct module *user,
                                struct query *query)
{
    const struct provider *provider = process->providers;
    const struct provider *end =
        provider + (user->public.in_host ? process->host_count : process->scope.count);
    for (; provider < end; provider++) {
        if (!may_define(&provider->hash, query->hash) ||
            (query->class == LOOKUP_COPY && provider->module == process->program))
            continue;
        uint32_t index = walk_chain(process, provider, query);
        if (index)
            return (struct definition){provider->module, index};
    }
    return (struct definition){0};
}
