/*
 * The other names of a function. The spelling proposes a twin, and the exports of the process
 * decide, so no function needs a list of its own.
 */
#include "calls/names.h"
#include "calls/routes/routes.h"

/* More names at one address are the work of a linker that folds identical code. */
enum {
    MOST_ALIASES = 8
};

static bool has_stem(const char *name, const struct stem *wanted)
{
    struct stem stem = stem_of(name);
    return *stem.text && same_text(stem.text, wanted->text);
}

/* Another function that may do the same work: openat, fstatat, statx, SSL_write_ex, getpwnam_r. */
static bool is_lookalike(const char *name, const struct stem *wanted)
{
    struct stem stem = stem_of(name);
    size_t length = strlen(wanted->text);
    if (!length)
        return false;
    if (starts_with(stem.text, wanted->text) && is_word_of("at x _ex _r", stem.text + length))
        return true;
    return *stem.text == 'f' && starts_with(stem.text + 1, wanted->text) &&
           same_text(stem.text + 1 + length, "at");
}

static const char *exported_function(const struct symbols *symbols, size_t index)
{
    return symbol_is_function(&symbols->entries[index]) ? export_name(symbols, index) : NULL;
}

/* One for each version that is wanted. */
static address_list addresses_in(struct routing *routing, const struct symbols *symbols)
{
    address_list addresses = {0};
    for (size_t i = 1; i < symbols->count; i++)
        if (same_text(exported_function(symbols, i), routing->name) &&
            (!routing->version || same_text(symbol_version_name(symbols, i), routing->version)))
            list_add(&routing->process->arena, &addresses, symbols->entries[i].st_value);
    sort_addresses(addresses);
    return addresses;
}

static bool is_folded(const struct symbols *symbols, address_list addresses)
{
    size_t count = 0;
    for (size_t i = 1; i < symbols->count; i++)
        count += exported_function(symbols, i) &&
                 !(symbol_version_index(symbols, i) & VERSION_HIDDEN) &&
                 has_address(addresses, symbols->entries[i].st_value);
    return count > MOST_ALIASES;
}

static void add_twin(struct routing *routing, struct twin found)
{
    struct arena *arena = &routing->process->arena;
    struct twin *twin = arena_new(arena, struct twin, 1);
    if (!twin)
        return;
    *twin = found;
    twin->name = arena_text(arena, found.name);
    map_add(arena, &routing->twins, twin->name, twin);
}

/*
 * The C library and CUDA need not export the plain name, which may be a macro. Elsewhere a mere 64
 * is no proof: gzopen64 stands for gzopen, but sqlite3_bind_int64 is a function of its own.
 */
static void find_twins_in(struct routing *routing, struct module *module, const struct stem *stem)
{
    const struct symbols *symbols = module->object->symbols;
    address_list addresses = addresses_in(routing, symbols);
    bool renames = is_libc(routing->process, module) || is_cuda_name(routing->name);
    if (!addresses.count && !renames)
        return;
    if (addresses.count && !routing->original)
        routing->original = module;
    bool folded = is_folded(symbols, addresses);
    for (size_t i = 1; i < symbols->count; i++) {
        const char *name = exported_function(symbols, i);
        if (!name || same_text(name, routing->name))
            continue;
        bool is_alias = !folded && has_address(addresses, symbols->entries[i].st_value);
        if (is_alias || has_stem(name, stem))
            add_twin(routing, (struct twin){name, module, is_alias,
                                            is_alias || renames || starts_with(name, "__")});
        else if (is_lookalike(name, stem))
            add_twin(routing, (struct twin){name, .provider = module});
    }
}

void find_twins(struct routing *routing)
{
    struct stem stem = stem_of(routing->name);
    list_each (module, routing->process->modules)
        if (!is_preloaded(*module))
            find_twins_in(routing, *module, &stem);
}

text_list driver_variants(struct routing *routing, struct object *driver)
{
    struct eltool_process *process = routing->process;
    struct stem stem = stem_of(routing->name);
    const struct symbols *symbols = driver && same_text(stem.text, routing->name)
                                        ? object_symbols(driver, &process->failure)
                                        : NULL;
    text_list names = {0};
    for (size_t i = 1; symbols && i < symbols->count; i++) {
        const char *name = exported_function(symbols, i);
        if (name && has_stem(name, &stem))
            list_add(&process->arena, &names, arena_text(&process->arena, name));
    }
    if (!names.count)
        list_add(&process->arena, &names, routing->name);
    return names;
}
