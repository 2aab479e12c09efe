/*
 * It only matters whether an import is defined, not where it binds. So a library
 * remembers which files defined its imports, and in any process that holds them all, only the
 * imports that were left over are looked up again. Relocations are read only after a miss.
 */
#include "check/imports.h"

#include "check/provenance.h"
#include "check/report.h"

typedef LIST(uint32_t) index_list;

struct imports {
    bool known;
    LIST(struct binary *) providers;
    index_list left_over;
};

static bool is_import(const struct symbols *symbols, uint32_t index)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    return symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL;
}

/* The file and the host are not remembered, so nothing may point to them. */
static bool is_lasting(const struct eltool_process *process, const struct module *module)
{
    return module != process->file && module != process->program;
}

static void read_imports(struct eltool_process *process, struct module *module, struct arena *arena,
                         struct imports *imports)
{
    const struct symbols *symbols = module->object->symbols;
    struct name_budget budget = name_budget_of(module->object);
    for (uint32_t i = 1; i < symbols->count && !process_failed(process); i++) {
        if (!is_import(symbols, i) || !symbol_is_sound(symbols, i, &process->failure))
            continue;
        prefetch_after(symbols, i);
        struct reference reference = reference_to(symbols, i, LOOKUP_PLT);
        if (!spend_on_name(&budget, reference.length, &process->failure))
            break;
        struct module *provider = resolve(process, module, &reference).module;
        if (!provider || !is_lasting(process, provider)) {
            list_add(arena, &imports->left_over, i);
        } else if (!provider->marked) {
            provider->marked = true;
            list_add(arena, &imports->providers, provider->binary);
        }
    }
    list_each (other, process->modules)
        (*other)->marked = false;
}

static bool still_holds(const struct eltool_process *process, const struct module *user,
                        const struct imports *imports)
{
    const struct module *interpreter = process->interpreter;
    list_each (binary, imports->providers) {
        const struct module *provider =
            interpreter->binary == *binary ? interpreter : module_of_binary(process, *binary);
        if (!provider || !provider->placed || !is_in_scopes(user->load, provider))
            return false;
    }
    return true;
}

static index_list doubtful_imports(struct check *check, struct module *module)
{
    struct eltool_process *process = check->process;
    static const char kind;
    struct imports fresh = {.known = true};
    /* A lookup that can end at a version's source depends on more than who defines the symbol. */
    bool reusable = is_lasting(process, module) && !process->traits->stops_at_version_source &&
                    !module->has_unversioned_source;
    struct memo_key key = {&kind, process->loader, module->binary};
    struct imports *memo = reusable ? target_memo(process->target, key, sizeof *memo) : NULL;
    if (memo && memo->known && still_holds(process, module, memo))
        return memo->left_over;
    bool keep = memo && !memo->known;
    struct arena *arena = keep ? &process->target->known.arena : &check->arena;
    read_imports(process, module, arena, &fresh);
    if (keep && !process_failed(process))
        *memo = fresh;
    return fresh.left_over;
}

struct import_check {
    struct check *check;
    struct map missing_versions; /* by their addresses */
};

/* The symbol may well be in a library that is missing or provided, or in a version that is missing.
 */
static bool may_be_elsewhere(const struct import_check *imports, const struct module *user,
                             const struct version *version)
{
    const struct check *check = imports->check;
    if (!version || !version->library || !check->process->traits->checks_versions)
        return check->lacks_library || check->uses_provided;
    const struct module *source = map_get(&check->process->by_name, version->library);
    if (!source || is_provided(check, source) || is_provided(check, user))
        return true;
    /* A symbol can move to a library that its source needs. */
    if (source->placed && provenance_of(check, source)->lacks_library)
        return true;
    return map_get_bytes(&imports->missing_versions, &version, sizeof version);
}

/* A system library's call that is bound lazily, and may never be made, stops nothing. */
static bool matters(const struct check *check, const struct module *user,
                    const struct reference *reference)
{
    const struct eltool_process *process = check->process;
    return is_shipped(check, user) || reference->uses & USE_AT_ONCE ||
           object_binds_now(user->object) || !process->traits->binds_lazily ||
           user->load->by_dlopen;
}

static void report_if_missing(const struct import_check *imports, struct module *user,
                              const struct reference *reference)
{
    struct check *check = imports->check;
    struct eltool_process *process = check->process;
    const struct symbols *symbols = user->object->symbols;
    const struct version *version = symbol_version(symbols, reference->symbol);
    if (resolve(process, user, reference).module || is_weak(&symbols->entries[reference->symbol]) ||
        !matters(check, user, reference) || may_be_elsewhere(imports, user, version))
        return;
    bool may_be_plugin = check->object->kind == ELTOOL_KIND_LIBRARY && !process->info.host;
    const char *advice = words(
        check, "link the library that has it, or export it there (visibility, extern \"C\")%s",
        may_be_plugin ? "; if this is a plugin, name its --host" : "");
    struct about_symbol symbol = {with_actor(check, user, "uses "), reference->name,
                                  .version = version ? version->name : NULL};
    drop_if_loaded(check, report_symbol(check, symbol, advice, ", which nothing defines"), "");
}

static void check_import(const struct import_check *imports, struct module *user, uint32_t index)
{
    struct eltool_process *process = imports->check->process;
    struct reference import = reference_to(user->object->symbols, index, LOOKUP_PLT);
    const struct references *references = resolve(process, user, &import).module
                                              ? NULL
                                              : binary_references(user->binary, &process->failure);
    for (uint32_t link = references ? references->first[index] : 0; link;
         link = references->list.items[link - 1].next)
        report_if_missing(imports, user, &references->list.items[link - 1]);
}

/* A variable that a program copies looks defined in it, yet has to be found. */
static void check_copies(const struct import_check *imports, struct module *program)
{
    const struct references *references =
        binary_references(program->binary, &imports->check->process->failure);
    if (!references)
        return;
    list_each (reference, references->list)
        if (reference->class == LOOKUP_COPY && reference->symbol)
            report_if_missing(imports, program, reference);
}

void check_missing_symbols(struct check *check)
{
    struct eltool_process *process = check->process;
    struct import_check imports = {.check = check};
    if (!open_scopes(process))
        return;
    list_each (problem, process->problems)
        if (problem->version)
            map_add_bytes(&check->arena, &imports.missing_versions, &problem->version,
                          sizeof problem->version, problem);
    list_each (module, process->modules) {
        index_list doubtful =
            process->info.host && !(*module)->load->by_dlopen && *module != process->file
                ? (index_list){0}
                : doubtful_imports(check, *module);
        list_each (index, doubtful)
            check_import(&imports, *module, *index);
    }
    if (check->object->kind == ELTOOL_KIND_PROGRAM)
        check_copies(&imports, process->file);
}
