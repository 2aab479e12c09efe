/* Questions about definitions: which one dlsym returns, and which names have several. */
#include "process/bind.h"

struct rival {
    struct rival *next;
    struct definition definition;
};

struct contested_name {
    const char *name;
    struct rival first, *last;
};

static void visit_definition(struct eltool_process *process, struct definition definition,
                             bool wins, eltool_definition_visitor *visit, void *data)
{
    struct eltool_symbol symbol;
    if (!object_read_sections(definition.module->object, &process->failure))
        return;
    describe_symbol(definition.module->object->symbols, definition.index, &symbol);
    visit(&(struct eltool_definition){&definition.module->public, &symbol, wins}, data);
}

static struct definition with_unique_winner(struct eltool_process *process, const char *name,
                                            struct definition found)
{
    if (!found.module || ELF64_ST_BIND(symbol_of(found)->st_info) != STB_GNU_UNIQUE ||
        !bind_process(process))
        return found;
    const struct definition *first = map_get(&process->unique, name);
    return first ? *first : found;
}

/* A plugin's handle sees the plugin and what it needs, but not the host. */
static struct definition find_by_handle(struct eltool_process *process, struct query *query)
{
    list_each (module, last_load(process)->local_scope) {
        uint32_t index = find_in_provider(process, (*module)->provider, query);
        if (index)
            return with_unique_winner(process, query->name, (struct definition){*module, index});
    }
    return (struct definition){0};
}

bool eltool_process_lookup(struct eltool_process *process, const char *name, const char *version,
                           eltool_definition_visitor *visit, void *data, struct eltool_error *error)
{
    struct version exact;
    struct query query = dlsym_query(name, version, &exact);
    if (open_scopes(process)) {
        struct definition found = find_by_handle(process, &query);
        if (found.module)
            visit_definition(process, found, true, visit, data);
    }
    return process_answered(process, error);
}

typedef LIST(struct contested_name *) name_list;

static void add_rival(struct eltool_process *process, struct map *names, name_list *order,
                      const char *name, struct definition definition)
{
    struct contested_name *entry = map_get(names, name);
    struct rival *rival;
    if (entry && (rival = arena_new(&process->arena, struct rival, 1))) {
        rival->definition = definition;
        entry->last = entry->last->next = rival;
    } else if (!entry && (entry = arena_new(&process->arena, struct contested_name, 1))) {
        *entry = (struct contested_name){name, {.definition = definition}, &entry->first};
        map_add(&process->arena, names, name, entry);
        list_add(&process->arena, order, entry);
    }
}

static void add_exports(struct eltool_process *process, struct module *module, struct map *names,
                        name_list *order)
{
    const struct symbols *symbols = module->object->symbols;
    struct name_budget budget = name_budget_of(module->object);
    for (uint32_t i = 1; i < symbols->count && !process_failed(process); i++)
        if (symbol_is_export(&symbols->entries[i]) &&
            symbol_is_sound(symbols, i, &process->failure) &&
            spend_on_name(&budget, strlen(symbol_name(symbols, i)), &process->failure) &&
            !symbol_is_version_marker(symbols, i))
            add_rival(process, names, order, symbol_name(symbols, i),
                      (struct definition){module, i});
}

/* The winner is the definition that a reference without a version reaches, or else the first. */
static void visit_rivals(struct eltool_process *process, const struct contested_name *entry,
                         eltool_definition_visitor *visit, void *data)
{
    struct query query = query_for(entry->name, NULL, LOOKUP_PLT);
    struct definition winner = find_in_scopes(process, last_load(process), &query);
    winner =
        winner.module ? with_unique_winner(process, entry->name, winner) : entry->first.definition;
    visit_definition(process, winner, true, visit, data);
    for (const struct rival *rival = &entry->first; rival; rival = rival->next)
        if (rival->definition.module != winner.module || rival->definition.index != winner.index)
            visit_definition(process, rival->definition, false, visit, data);
}

bool eltool_process_duplicates(struct eltool_process *process, eltool_definition_visitor *visit,
                               void *data, struct eltool_error *error)
{
    struct map names = {0};
    name_list order = {0};
    if (open_scopes(process))
        list_each (module, process->modules)
            if (is_in_scopes(last_load(process), *module))
                add_exports(process, *module, &names, &order);
    list_each (entry, order)
        if ((*entry)->first.definition.module != (*entry)->last->definition.module &&
            !process_failed(process))
            visit_rivals(process, *entry, visit, data);
    return process_answered(process, error);
}
