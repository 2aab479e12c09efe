#include "process/bind.h"

#include "process/tls.h"

bool binds_without_lookup(const struct eltool_process *process, const struct symbols *symbols,
                          uint32_t symbol)
{
    const Elf64_Sym *entry = symbol ? &symbols->entries[symbol] : NULL;
    return !entry || ELF64_ST_BIND(entry->st_info) == STB_LOCAL ||
           (symbol_is_hidden(entry) && process->traits->binds_hidden_locally);
}

static struct definition find_for(struct eltool_process *process, struct module *user,
                                  struct query *query)
{
    bool itself_first = user->symbolic && user != process->program;
    uint32_t own = itself_first ? find_in_provider(process, user->provider, query) : 0;
    return own ? (struct definition){user, own} : find_in_scopes(process, user->load, query);
}

/*
 * A protected symbol is its object's own, except that a program's PLT entry is still its address.
 */
static bool stays_protected(struct eltool_process *process, struct module *user,
                            struct query *query)
{
    query->class = LOOKUP_PLT;
    struct module *real = find_for(process, user, query).module;
    return real && real != user;
}

/*
 * Two cases end a versioned lookup at the library that the version is needed from. An older loader
 * wants that library to define the symbol itself. And if it has lost all its versions, a loader may
 * abort on finding the symbol there.
 */
static bool version_source_stops(struct eltool_process *process, const struct module *user,
                                 const struct version *version, struct definition found)
{
    const struct traits *traits = process->traits;
    bool aborts =
        traits->aborts_on_lost_versions && !found.module->object->symbols->version_indexes;
    if (!version || !version->library || (!aborts && !traits->stops_at_version_source))
        return false;
    const struct module *source = map_get(&process->by_name, version->library);
    if (source == found.module)
        return aborts;
    return traits->stops_at_version_source && source &&
           place_in_scopes(user->load, source) < place_in_scopes(user->load, found.module);
}

struct definition resolve(struct eltool_process *process, struct module *user,
                          const struct reference *reference)
{
    const struct symbols *symbols = user->object->symbols;
    struct definition own = {user, reference->symbol};
    if (binds_without_lookup(process, symbols, reference->symbol))
        return own;
    struct query query = {.name = reference->name,
                          .length = reference->length,
                          .hash = reference->hash,
                          .version = symbol_version(symbols, reference->symbol),
                          .class = reference->class};
    struct definition found = find_for(process, user, &query);
    if (!found.module)
        return process->rules->find_substitute ? process->rules->find_substitute(process, &query)
                                               : found;
    if (version_source_stops(process, user, query.version, found))
        return (struct definition){0};
    bool protected = process->traits->honours_protected &&
                     ELF64_ST_VISIBILITY(symbol_of(own)->st_other) == STV_PROTECTED;
    return protected && stays_protected(process, user, &query) ? own : found;
}

/* The first lookup of a unique name decides for all. A copy relocation then replaces it. */
static struct definition make_unique(struct eltool_process *process, struct module *user,
                                     const struct reference *reference, struct definition found)
{
    const char *name = reference->name;
    struct definition *first = map_get_bytes(&process->unique, name, reference->length);
    bool copying = reference->class == LOOKUP_COPY;
    if (first)
        return copying ? found : *first;
    if ((first = arena_new(&process->arena, struct definition, 1))) {
        *first = copying ? (struct definition){user, reference->symbol} : found;
        map_add_bytes(&process->arena, &process->unique, name, reference->length, first);
    }
    return found;
}

static bool is_unique(const struct eltool_process *process, const struct module *user,
                      const struct reference *reference, struct definition found)
{
    return found.index && ELF64_ST_BIND(symbol_of(found)->st_info) == STB_GNU_UNIQUE &&
           process->traits->has_unique_symbols &&
           !binds_without_lookup(process, user->object->symbols, reference->symbol);
}

static struct definition bind_reference(struct eltool_process *process, struct module *user,
                                        const struct reference *reference)
{
    struct definition found = resolve(process, user, reference);
    if (is_unique(process, user, reference, found))
        found = make_unique(process, user, reference, found);
    if (found.module && reference->uses & (USE_STATIC_TLS | USE_TLS_DESCRIPTOR))
        claim_static_tls(process, user, found.module, !(reference->uses & USE_STATIC_TLS));
    return found;
}

static void bind_module(struct eltool_process *process, struct module *module)
{
    const struct references *references = binary_references(module->binary, &process->failure);
    if (!references)
        return;
    module->bindings = arena_new(&process->arena, struct definition, references->list.count);
    for (size_t i = 0; module->bindings && i < references->list.count && !process_failed(process);
         i++) {
        const struct reference *reference = &references->list.items[i];
        /* Most lookups of a large library end at its own symbol, and then do not read the name. */
        if (i + SYMBOL_LEAD < references->list.count)
            prefetch_symbol(module->object->symbols, reference[SYMBOL_LEAD].symbol);
        module->bindings[i] = bind_reference(process, module, reference);
    }
}

bool order_loads(struct eltool_process *process)
{
    if (!process->ordered && open_scopes(process))
        list_each (load, process->loads)
            if ((*load)->added.count && !process_failed(process))
                process->rules->order(process, *load);
    process->ordered = true;
    return !process_failed(process);
}

bool bind_process(struct eltool_process *process)
{
    if (!process->bound && order_loads(process))
        list_each (load, process->loads)
            list_each (module, (*load)->relocation_order)
                if (!process_failed(process))
                    bind_module(process, *module);
    process->bound = true;
    return !process_failed(process);
}

static void bind_tls_of(struct eltool_process *process, struct module *module)
{
    const struct references *references = binary_references(module->binary, &process->failure);
    for (size_t i = 0; references && i < references->of_tls.count; i++)
        bind_reference(process, module, &references->list.items[references->of_tls.items[i]]);
}

void bind_late_tls(struct eltool_process *process)
{
    if (order_loads(process))
        list_each (load, process->loads)
            list_each (module, (*load)->relocation_order)
                if ((*load)->by_dlopen && !process_failed(process))
                    bind_tls_of(process, *module);
}

bool is_unresolved(const struct module *user, const struct reference *reference)
{
    const struct definition *found =
        &user->bindings[reference - user->binary->references->list.items];
    return !found->module && !is_weak(&user->object->symbols->entries[reference->symbol]);
}
