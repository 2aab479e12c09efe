/* Rules about how the file was linked, which the bindings give away. */
#include <fnmatch.h>
#include <inttypes.h>

#include "check/check.h"

static bool is_one_of(const char *name, const char *const *prefixes, size_t count)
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
    return library == process->interpreter || is_one_of(name_of(library), names, COUNT_OF(names));
}

static bool depends_on(const struct module *user, const struct module *library)
{
    list_each (dependency, user->dependencies)
        if (*dependency == library)
            return true;
    return false;
}

/* It may be there for another library's sake: one that is underlinked, or whose malloc it replaces.
 */
static bool serves_another(struct eltool_process *process, const struct module *library)
{
    list_each (user, process->scope) {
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

void check_unused_libraries(struct check *check)
{
    struct eltool_process *process = check->process;
    struct module *file = process->file;
    const struct references *references = !check->lacks_library && open_scope(process)
                                              ? binary_references(file->binary, &process->failure)
                                              : NULL;
    bool *used = arena_new(&check->arena, bool, process->info.object_count);
    bool *required = arena_new(&check->arena, bool, process->info.object_count);
    if (!references || !used || !required || !file->provider)
        return;
    list_each (reference, references->list) {
        const struct module *provider = resolve(process, file, reference).module;
        if (!provider || !reference->symbol)
            continue;
        used[provider->public.index] = true;
        required[provider->public.index] |=
            !is_weak(&file->object->symbols->entries[reference->symbol]);
    }
    for (const struct eltool_need *need = file->public.needs; need; need = need->next) {
        struct module *library = module_of(need->object);
        if (need->kind == ELTOOL_NEED_NEEDED && library->object && !used[library->public.index] &&
            !is_always_wanted(process, library) && !is_provided(check, library) &&
            !needs_versions_from(check->object, need->name) &&
            !leads_to_used(check, library, required) && !serves_another(process, library))
            report(check, need->name,
                   "needs %s but takes no symbol from it; link with -Wl,--as-needed", need->name);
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

/* A pair is told once: not from both sides, and not if a library that is checked itself shows it.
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

static void report_rival(struct check *check, struct definition own, struct definition rival,
                         const char *name)
{
    struct eltool_process *process = check->process;
    if (!is_strong_definition(rival.module, rival.index) || is_linker_symbol(name) ||
        is_replaceable(name) || is_copied(process, own) || is_copied(process, rival))
        return;
    bool wins = own.module->public.index < rival.module->public.index;
    report(check, name,
           "%s is defined in both %s and %s, and the first is used for both; hide it "
           "(-fvisibility=hidden, or a version script) or rename it",
           name, name_of(wins ? own.module : rival.module),
           name_of(wins ? rival.module : own.module));
}

static void find_rivals(struct check *check, struct module *own)
{
    struct eltool_process *process = check->process;
    const struct symbols *symbols = own->object->symbols;
    struct name_budget budget = name_budget_of(own->object);
    module_list others = {0};
    list_each (other, process->scope)
        if (tells_pair(check, own, *other))
            list_add(&check->arena, &others, *other);
    for (uint32_t i = 1; others.count && i < symbols->count && !process_failed(process); i++) {
        if (!is_strong_definition(own, i) || !symbol_is_sound(symbols, i, &process->failure))
            continue;
        struct query query =
            query_for(symbol_name(symbols, i), symbol_version(symbols, i), LOOKUP_PLT);
        spend_on_name(&budget, query.length, &process->failure);
        list_each (other, others) {
            uint32_t index = find_in_provider(process, (*other)->provider, &query);
            if (index)
                report_rival(check, (struct definition){own, i}, (struct definition){*other, index},
                             query.name);
        }
    }
}

void check_duplicate_symbols(struct check *check)
{
    if (open_scope(check->process))
        list_each (module, check->process->scope)
            if (is_shipped(check, *module))
                find_rivals(check, *module);
}

void check_copy_sizes(struct check *check)
{
    struct eltool_process *process = check->process;
    const struct references *references =
        check->object->kind == ELTOOL_KIND_PROGRAM && open_scope(process)
            ? binary_references(process->file->binary, &process->failure)
            : NULL;
    if (!references)
        return;
    list_each (reference, references->list) {
        struct definition own = {process->file, reference->symbol};
        struct definition source =
            reference->class == LOOKUP_COPY ? resolve(process, process->file, reference) : own;
        if (!source.module || !source.index ||
            symbol_of(source)->st_size == symbol_of(own)->st_size)
            continue;
        const char *name = symbol_name(check->object->symbols, reference->symbol);
        report(
            check,
            versioned(check, name, symbol_version_name(check->object->symbols, reference->symbol)),
            "copies %s as %" PRIu64 " bytes, but in %s it has %" PRIu64
            "; link it again with that library",
            name, symbol_of(own)->st_size, name_of(source.module), symbol_of(source)->st_size);
    }
}
