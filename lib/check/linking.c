/* Rules about how the file was linked, which the bindings give away. */
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/param.h>

#include "check/check.h"
#include "process/modules.h"

static bool has_any_prefix(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* Every file needs libc, and glibc before 2.34 needs the stubs that newer ones leave empty. */
static bool is_always_wanted(const struct eltool_process *process, const struct module *library)
{
    static const char *const names[] = {"libc.so",  "libdl.so",   "libpthread.so",
                                        "librt.so", "libutil.so", "libanl.so"};
    return library == process->interpreter ||
           has_any_prefix(name_of(library), names, COUNT_OF(names));
}

static bool depends_on(const struct module *user, const struct module *library)
{
    list_each (dependency, user->dependencies)
        if (*dependency == library)
            return true;
    return false;
}

/*
 * It may be there for another library's sake: one that is underlinked, or whose malloc it
 * replaces.
 */
static bool serves_another(struct eltool_process *process, const struct module *library)
{
    list_each (user, process->modules) {
        const struct symbols *symbols = (*user)->object->symbols;
        if (*user == process->file || *user == library || depends_on(*user, library))
            continue;
        const struct references *references = binary_references((*user)->binary, &process->failure);
        for (size_t i = 0; references && i < references->list.count; i++) {
            const struct reference *reference = &references->list.items[i];
            const struct hash_table *table = &library->provider->hash;
            if (reference->symbol && table->bucket_count &&
                (!table->gnu || bloom_admits(table, reference->hash)) &&
                !is_weak(&symbols->entries[reference->symbol]) &&
                resolve(process, *user, reference).module == library)
                return true;
        }
    }
    return false;
}

/* The file may also reach what it uses only through this library. */
static bool leads_to_used(struct check *check, struct module *library, const bool *required)
{
    module_list closure = module_closure(check->process, library);
    list_each (module, closure)
        if (required[(*module)->public.index] && !depends_on(check->process->file, *module) &&
            *module != check->process->file && *module != check->process->interpreter)
            return true;
    return false;
}

static bool needs_versions_from(const struct object *object, const char *name)
{
    list_each (version, object->versions.needed)
        if (same_text(version->library, name))
            return true;
    return false;
}

/* Most libraries are cleared without a lookup, by the versions that the file needs from them. */
static bool is_suspect(const struct check *check, const struct eltool_need *need)
{
    const struct module *library = module_of(need->object);
    return need->kind == ELTOOL_NEED_NEEDED && library->object &&
           !is_always_wanted(check->process, library) && !is_provided(check, library) &&
           !needs_versions_from(check->object, need->name);
}

/* Clears the suspects that a reference binds to, until none is left. Notes what is required on the
 * way. */
static void clear_used(struct eltool_process *process, size_t suspects, bool *suspected,
                       bool *required)
{
    struct module *file = process->file;
    const struct references *references = binary_references(file->binary, &process->failure);
    for (size_t i = 0; references && suspects && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        const struct module *provider =
            reference->symbol ? resolve(process, file, reference).module : NULL;
        if (!provider)
            continue;
        suspects -= suspected[provider->public.index];
        suspected[provider->public.index] = false;
        required[provider->public.index] |=
            !is_weak(&file->object->symbols->entries[reference->symbol]);
    }
}

void check_unused_libraries(struct check *check)
{
    struct eltool_process *process = check->process;
    bool *suspected = arena_new(&check->arena, bool, process->info.object_count);
    bool *required = arena_new(&check->arena, bool, process->info.object_count);
    bool *seen = arena_new(&check->arena, bool, process->info.object_count);
    LIST(const struct eltool_need *) suspects = {0};
    if (check->lacks_library || check->arena.exhausted || !open_scopes(process) ||
        !process->file->provider)
        return;
    for (const struct eltool_need *need = process->file->public.needs; need; need = need->next) {
        size_t index = need->object->index;
        if (!seen[index] && (suspected[index] = is_suspect(check, need)))
            list_add(&check->arena, &suspects, need);
        seen[index] = true;
    }
    if (suspects.count)
        clear_used(process, suspects.count, suspected, required);
    list_each (need, suspects) {
        struct module *library = module_of((*need)->object);
        if (suspected[library->public.index] && !leads_to_used(check, library, required) &&
            !serves_another(process, library))
            report(check, (*need)->name,
                   "needs %s but takes no symbol from it; link with -Wl,--as-needed",
                   (*need)->name);
    }
}

bool is_linker_symbol(const char *name)
{
    static const char *const names[] = {"_init",          "_fini",
                                        "_end",           "_edata",
                                        "_etext",         "__bss_start",
                                        "__bss_start__",  "__bss_end__",
                                        "_bss_end__",     "__end__",
                                        "__data_start",   "_start",
                                        "_DYNAMIC",       "_GLOBAL_OFFSET_TABLE_",
                                        "_IO_stdin_used", "__dso_handle",
                                        "__TMC_END__"};
    for (size_t i = 0; *name == '_' && i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    return starts_with(name, "__start_") || starts_with(name, "__stop_");
}

/* What libc invites a program to replace, and entry points that every plugin of a kind has. */
static bool is_replaceable(const char *name)
{
    static const char *const globs[] = {
        "_Zn[wa][mj]*",   "_Zd[la]Pv*",  "malloc",        "calloc",       "realloc",
        "reallocarray",   "free",        "cfree",         "memalign",     "aligned_alloc",
        "posix_memalign", "valloc",      "pvalloc",       "malloc_*",     "mallinfo*",
        "mallopt",        "free_*sized", "__libc_*alloc", "__libc_*free", "__libc_memalign",
        "__*_hook",       "argp_*",      "error_*",       "*obstack*",    "main",
        "JNI_On*",        "Agent_On*",   "PyInit_*"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (fnmatch(globs[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_strong_definition(const struct module *module, uint32_t index)
{
    const struct symbols *symbols = module->object->symbols;
    const Elf64_Sym *symbol = &symbols->entries[index];
    const struct version *version = symbol_version(symbols, index);
    return symbol_is_export(symbol) && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
           symbol->st_shndx != SHN_ABS &&
           !(symbol_version_index(symbols, index) & VERSION_HIDDEN) &&
           !(version && (version->library || same_text(version->name, "GLIBC_PRIVATE")));
}

/* A copy relocation also defines each alias of its variable. */
static bool is_copied(struct eltool_process *process, struct definition definition)
{
    const struct object *object = definition.module->object;
    if (object->kind != ELTOOL_KIND_PROGRAM || symbol_is_function(symbol_of(definition)))
        return false;
    const struct references *references =
        binary_references(definition.module->binary, &process->failure);
    for (size_t i = 0; references && i < references->list.count; i++)
        if (references->list.items[i].class == LOOKUP_COPY &&
            object->symbols->entries[references->list.items[i].symbol].st_value ==
                symbol_of(definition)->st_value)
            return true;
    return false;
}

/*
 * A pair is told once: not from both sides, and not if a library that is checked itself shows it.
 */
static bool tells_pair(const struct check *check, const struct module *own,
                       const struct module *other)
{
    if (other == own || other->public.need_kind == ELTOOL_NEED_PRELOAD || is_provided(check, other))
        return false;
    if (is_shipped(check, other))
        return own->public.index < other->public.index &&
               (answers_for(check, own) || !depends_on(own, other));
    return answers_for(check, own);
}

static void report_rivals(struct check *check, struct definition a, struct definition b,
                          const char *name)
{
    struct eltool_process *process = check->process;
    if (!is_strong_definition(b.module, b.index) || is_linker_symbol(name) ||
        is_replaceable(name) || is_copied(process, a) || is_copied(process, b))
        return;
    bool wins = a.module->public.index < b.module->public.index;
    report(check, name,
           "%s is defined in both %s and %s, and the first is used for both; hide it "
           "(-fvisibility=hidden, or a version script) or rename it",
           name, name_of(wins ? a.module : b.module), name_of(wins ? b.module : a.module));
}

/* A GNU chain holds all but the lowest bit of each hash, which rules out most names unread. */
static bool may_share(const struct hash_table *own, uint32_t symbol, const struct hash_table *other)
{
    if (!own->gnu || !other->gnu)
        return true;
    uint32_t hash = hash_chain_word(own, symbol);
    return bloom_admits(other, hash) || bloom_admits(other, hash ^ 1);
}

static void find_rivals(struct check *check, const struct provider *own,
                        const struct provider *other)
{
    struct eltool_process *process = check->process;
    const struct symbols *symbols = own->symbols;
    struct name_budget budget = name_budget_of(symbols->object);
    for (uint32_t i = MAX(own->hash.first_symbol, 1);
         i < own->hash.symbol_count && !process_failed(process); i++) {
        if (!may_share(&own->hash, i, &other->hash) || !is_strong_definition(own->module, i) ||
            !symbol_is_sound(symbols, i, &process->failure))
            continue;
        struct query query =
            query_for(symbol_name(symbols, i), symbol_version(symbols, i), LOOKUP_PLT);
        uint32_t index = spend_on_name(&budget, query.length, &process->failure)
                             ? find_in_provider(process, other, &query)
                             : 0;
        if (index)
            report_rivals(check, (struct definition){own->module, i},
                          (struct definition){other->module, index}, query.name);
    }
}

/* The smaller table is walked, and the larger one asked. */
static void compare_pair(struct check *check, const struct provider *a, const struct provider *b)
{
    bool smaller =
        a->hash.symbol_count - a->hash.first_symbol <= b->hash.symbol_count - b->hash.first_symbol;
    if (a->hash.bucket_count && b->hash.bucket_count && a->hash.symbol_count &&
        b->hash.symbol_count)
        find_rivals(check, smaller ? a : b, smaller ? b : a);
}

void check_duplicate_symbols(struct check *check)
{
    if (!open_scopes(check->process))
        return;
    list_each (own, check->process->modules) {
        if (!is_shipped(check, *own))
            continue;
        list_each (other, check->process->modules)
            if (tells_pair(check, *own, *other))
                compare_pair(check, (*own)->provider, (*other)->provider);
    }
}

void check_copy_sizes(struct check *check)
{
    struct eltool_process *process = check->process;
    const struct references *references =
        check->object->kind == ELTOOL_KIND_PROGRAM && open_scopes(process)
            ? binary_references(process->file->binary, &process->failure)
            : NULL;
    if (!references)
        return;
    list_each (reference, references->list) {
        if (reference->class != LOOKUP_COPY)
            continue;
        uint64_t copied = check->object->symbols->entries[reference->symbol].st_size;
        struct definition source = resolve(process, process->file, reference);
        if (!source.module || !source.index || symbol_of(source)->st_size == copied)
            continue;
        const char *name = symbol_name(check->object->symbols, reference->symbol);
        report(
            check,
            versioned(check, name, symbol_version_name(check->object->symbols, reference->symbol)),
            "copies %s as %" PRIu64 " bytes, but in %s it has %" PRIu64
            "; link it again with that library",
            name, copied, name_of(source.module), symbol_of(source)->st_size);
    }
}
