/* The rule duplicate-symbol. */
#include "check/rules/clashes.h"
#include "check/rules/rules.h"
#include "process/modules.h"

/* A symbol that the program defines although a library does. */
struct repetition {
    size_t finding;
    const char *library, *symbol;
};

struct comparison {
    struct check *check;
    struct map copied; /* the addresses of the program's copy relocations */
    struct map used;   /* the names that the file's call of dlopen looks up, once asked for */
    struct name_budget budget;
    LIST(struct repetition) repetitions;
};

static void find_copies(struct comparison *comparison)
{
    struct check *check = comparison->check;
    const struct module *program = check->process->program;
    const struct references *references =
        program->object->kind == ELTOOL_KIND_PROGRAM
            ? binary_references(program->binary, &check->process->failure)
            : NULL;
    for (size_t i = 0; references && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        if (reference->class != LOOKUP_COPY)
            continue;
        const Elf64_Addr *address = &program->object->symbols->entries[reference->symbol].st_value;
        map_add_bytes(&check->arena, &comparison->copied, address, sizeof *address, reference);
    }
}

/* A copy relocation also defines each alias of its variable. */
static bool is_copied(const struct comparison *comparison, struct definition definition)
{
    const Elf64_Sym *symbol = symbol_of(definition);
    return definition.module == comparison->check->process->program &&
           !symbol_is_function(symbol) &&
           map_get_bytes(&comparison->copied, &symbol->st_value, sizeof symbol->st_value);
}

/* The parts that a library opens by name, as MKL does, are variants of each other. */
static bool is_part_of_library(const struct check *check)
{
    const struct member *member = check->member;
    return is_chosen_by_name(member) && member->placement.lead.opener->kind == ELTOOL_KIND_LIBRARY;
}

/* A preload is there to replace symbols, and a provided library is not the target's build. */
static bool is_compared(const struct check *check, const struct module *module)
{
    bool is_other_part =
        is_part_of_library(check) && module->public.in_host && !module->serves_file;
    return module->public.need_kind != ELTOOL_NEED_PRELOAD && !is_guessed(module) &&
           !is_other_part && !is_provided(&check->platform, check->process, module);
}

/* The python of python3.12 and of libpython3.12.so. */
static size_t stem_of(const struct module *module, const char **stem)
{
    const char *name = name_of(module);
    *stem = name + (starts_with(name, "lib") ? strlen("lib") : 0);
    return strcspn(*stem, "0123456789.-_");
}

static bool is_part_of_glibc(struct definition definition)
{
    const char *version = symbol_version_name(definition.module->object->symbols, definition.index);
    return version && same_version_family(version, "GLIBC_2");
}

bool are_one_family(struct definition a, struct definition b)
{
    const char *one, *other;
    size_t length = stem_of(a.module, &one);
    if (a.module->object->kind == b.module->object->kind)
        return is_part_of_glibc(a) && is_part_of_glibc(b);
    return length && length == stem_of(b.module, &other) && !strncmp(one, other, length);
}

/* A host takes an entry such as ngx_modules with dlsym, which finds the plugin's own. */
static bool is_used_by_plugin(struct comparison *comparison, const char *name)
{
    struct check *check = comparison->check;
    bool is_known = comparison->used.count;
    list_each (module, last_load(check->process)->added) {
        const struct references *references =
            is_known ? NULL : binary_references((*module)->binary, &check->process->failure);
        for (size_t i = 0; references && i < references->list.count; i++)
            map_add(&check->arena, &comparison->used, references->list.items[i].name, *module);
    }
    return map_get(&comparison->used, name);
}

/* With a host that the user has named, every library of the tree is judged there. */
static bool is_judged_in_same_host(const struct check *check, const struct module *module)
{
    const struct placement *own = &check->member->placement;
    const struct library *library =
        source_of(check, module) == SOURCE_TREE ? library_of(check->survey, module) : NULL;
    return library && library->member &&
           (own->lead.evidence == EVIDENCE_OPTION ||
            same_text(library->member->placement.hosting.host, own->hosting.host));
}

static void compare_symbol(struct comparison *comparison, struct definition own,
                           const struct provider *other)
{
    struct check *check = comparison->check;
    struct eltool_process *process = check->process;
    const struct symbols *symbols = own.module->object->symbols;
    if (!symbol_is_export(symbol_of(own)) || is_copied(comparison, own) ||
        !symbol_is_sound(symbols, own.index, &process->failure))
        return;
    struct query query =
        query_for(symbol_name(symbols, own.index), symbol_version(symbols, own.index), LOOKUP_PLT);
    if (!spend_on_name(&comparison->budget, query.length, &process->failure))
        return;
    struct definition rival = {other->module, find_in_provider(process, other, &query)};
    if (!rival.index || !can_clash(symbols, own.index) || !can_clash(other->symbols, rival.index) ||
        is_copied(comparison, rival) || are_one_family(own, rival))
        return;
    bool wins = own.module->public.index < rival.module->public.index;
    struct module *first = wins ? own.module : rival.module;
    struct module *second = wins ? rival.module : own.module;
    /* What dlopen has loaded locally is hidden from later loads. */
    if (!is_in_scopes(second->load, first))
        return;
    if (first->load != second->load && second->load == last_load(process) &&
        (is_judged_in_same_host(check, second) || !is_used_by_plugin(comparison, query.name)))
        return;
    struct finding *finding =
        report_symbol(check, (struct about_symbol){"", .name = query.name},
                      "hide it (-fvisibility=hidden, or a version script) or rename it",
                      " is defined in both %s and %s, and the first is used for both",
                      name_of(first), name_of(second));
    finding->cause = cause_for_pair(check, name_of(first), name_of(second));
    if (first->object->kind == ELTOOL_KIND_PROGRAM)
        list_add(&check->arena, &comparison->repetitions,
                 (struct repetition){check->findings.count - 1, name_of(second), query.name});
}

/* The symbols of the smaller table are looked up in the larger. */
static bool is_smaller(const struct module *a, const struct module *b)
{
    const struct hash_table *left = &a->provider->hash, *right = &b->provider->hash;
    return left->symbol_count - left->first_symbol <= right->symbol_count - right->first_symbol;
}

/* A GNU chain holds all but the lowest bit of each hash, which rules out most names unread. */
static bool may_share(const struct hash_table *own, uint32_t symbol, const struct hash_table *other)
{
    if (!own->gnu || !other->gnu)
        return true;
    uint32_t hash = hash_chain_word(own, symbol);
    return bloom_admits(other, hash) || bloom_admits(other, hash ^ 1);
}

static void compare_tables(struct comparison *comparison, struct module *a, struct module *b)
{
    const struct provider *own = is_smaller(a, b) ? a->provider : b->provider;
    const struct provider *other = is_smaller(a, b) ? b->provider : a->provider;
    if (!own->hash.bucket_count || !other->hash.bucket_count || !other->hash.symbol_count)
        return;
    comparison->budget = name_budget_of(own->module->object);
    for (uint32_t i = first_hashed(&own->hash);
         i < own->hash.symbol_count && !process_failed(comparison->check->process); i++)
        if (may_share(&own->hash, i, &other->hash))
            compare_symbol(comparison, (struct definition){own->module, i}, other);
}

static void compare_with_unshipped(struct comparison *comparison, struct module *own)
{
    const struct check *check = comparison->check;
    list_each (other, check->process->modules)
        if (!is_shipped(check, *other) && is_compared(check, *other))
            compare_tables(comparison, own, *other);
}

static void compare_clash(struct comparison *comparison, struct definition first,
                          struct definition second)
{
    if (is_smaller(first.module, second.module))
        compare_symbol(comparison, first, second.module->provider);
    else
        compare_symbol(comparison, second, first.module->provider);
}

/* A pair is not told if a library that is checked itself shows it. */
static void compare_with_later(struct comparison *comparison, struct definition first,
                               const struct clash *start, const struct clash *end)
{
    const struct check *check = comparison->check;
    mark_with_dependencies(first.module, !answers_for(check, first.module));
    for (const struct clash *other = start; other < end; other++) {
        const struct module *second = other->definition.module;
        if (first.module->public.index < second->public.index && !second->marked &&
            is_compared(check, second) && (!second->public.in_host || answers_for(check, second)))
            compare_clash(comparison, first, other->definition);
    }
    mark_with_dependencies(first.module, false);
}

static void compare_shipped(struct comparison *comparison)
{
    struct check *check = comparison->check;
    clash_list clashes = find_clashes(check);
    comparison->budget = name_budget_of(check->object);
    list_each (module, check->process->modules)
        comparison->budget.left += name_budget_of((*module)->object).left;
    for (size_t start = 0, end = 0; start < clashes.count; start = end) {
        while (end < clashes.count && clashes.items[end].name == clashes.items[start].name)
            end++;
        for (size_t i = start; i < end && !check->failed && !process_failed(check->process); i++)
            compare_with_later(comparison, clashes.items[i].definition, clashes.items + start,
                               clashes.items + end);
    }
}

/*
 * Programs that repeat the same symbols of a library have linked the same code, so the first
 * such symbol by name takes the program's place in the cause.
 */
static void blame_repeated_code(struct comparison *comparison)
{
    struct check *check = comparison->check;
    struct map by_library = {0};
    list_each (each, comparison->repetitions) {
        map_add(&check->arena, &by_library, each->library, each);
        struct repetition *first = map_get(&by_library, each->library);
        if (first && strcmp(each->symbol, first->symbol) < 0)
            first->symbol = each->symbol;
    }
    list_each (each, comparison->repetitions) {
        const struct repetition *first = map_get(&by_library, each->library);
        if (first && each->finding < check->findings.count)
            check->findings.items[each->finding].cause =
                cause_for_pair(check, first->symbol, each->library);
    }
}

void check_duplicate_symbols(struct check *check)
{
    struct comparison comparison = {.check = check};
    size_t shipped = 0;
    if (!open_scopes(check->process))
        return;
    find_copies(&comparison);
    list_each (module, check->process->modules) {
        shipped += is_shipped(check, *module);
        if (answers_for(check, *module))
            compare_with_unshipped(&comparison, *module);
    }
    if (shipped > 1)
        compare_shipped(&comparison);
    blame_repeated_code(&comparison);
}
