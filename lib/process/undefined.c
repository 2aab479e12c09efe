/*
 * It only matters whether an import is defined, not where it binds. So a library
 * remembers which files defined its imports, and in any process that holds them all, only the
 * imports that were left over are looked up again. Relocations are read only after a miss.
 */
#include "process/undefined.h"

#include "process/bind.h"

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

static void add_unless_weak(struct eltool_process *process, struct module *user,
                            const struct reference *reference)
{
    bool is_harmless = user->load->by_dlopen && map_get(&process->lacked_before, reference->name);
    if (!is_harmless && !is_weak(&user->object->symbols->entries[reference->symbol]))
        list_add(&process->arena, &process->undefined, (struct undefined){user, reference});
}

/* The order of relocation decides for such an IFUNC, so each process looks it up anew. */
static bool is_far_ifunc(const struct module *user, struct definition found)
{
    return ELF64_ST_TYPE(symbol_of(found)->st_info) == STT_GNU_IFUNC && found.module != user &&
           (!has_module(user->dependencies, found.module) ||
            has_module(found.module->dependencies, user));
}

/*
 * Gives the import's provider, unless that is not to be remembered. If there is no provider, a
 * relocation of another class may still find a definition.
 */
static struct module *look_up_import(struct eltool_process *process, struct module *user,
                                     struct reference import)
{
    struct definition found = resolve(process, user, &import);
    if (found.module && is_far_ifunc(user, found)) {
        list_add(&process->arena, &process->ifunc_imports,
                 (struct ifunc_import){user, found.module, import.symbol});
        return NULL;
    }
    if (found.module)
        return found.module;
    const struct references *references = binary_references(user->binary, &process->failure);
    for (uint32_t link = references ? references->first[import.symbol] : 0; link;) {
        const struct reference *reference = &references->list.items[link - 1];
        if (reference->class == import.class || !resolve(process, user, reference).module)
            add_unless_weak(process, user, reference);
        link = reference->next;
    }
    return NULL;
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
        struct module *provider = look_up_import(process, module, reference);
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

static void look_up_imports(struct eltool_process *process, struct module *module)
{
    static const char kind;
    struct imports fresh = {.known = true};
    /* A lookup that can end at a version's source depends on more than who defines the symbol. */
    bool reusable = is_lasting(process, module) && !process->traits->stops_at_version_source &&
                    !module->has_unversioned_source;
    struct memo_key key = {&kind, process->loader, module->binary};
    struct imports *memo = reusable ? target_memo(process->target, key, sizeof *memo) : NULL;
    if (memo && memo->known && still_holds(process, module, memo)) {
        list_each (index, memo->left_over)
            look_up_import(process, module,
                           reference_to(module->object->symbols, *index, LOOKUP_PLT));
        return;
    }
    bool keep = memo && !memo->known;
    struct arena *arena = keep ? &process->target->known.arena : &process->arena;
    read_imports(process, module, arena, &fresh);
    if (keep && !process_failed(process))
        *memo = fresh;
}

/* A variable that a program copies looks defined in the program, yet has to be found. */
static void look_up_copies(struct eltool_process *process, struct module *program)
{
    const struct references *references = binary_references(program->binary, &process->failure);
    if (!references)
        return;
    list_each (reference, references->list)
        if (reference->class == LOOKUP_COPY && reference->symbol &&
            !resolve(process, program, reference).module)
            add_unless_weak(process, program, reference);
}

bool is_bound_for_file(const struct eltool_process *process, const struct module *module)
{
    bool came_with_host = process->info.host && !module->load->by_dlopen;
    return module == process->file || (!came_with_host && is_judged(process, module));
}

undefined_list undefined_references(struct eltool_process *process)
{
    if (process->knows_undefined || !open_scopes(process))
        return process->undefined;
    process->knows_undefined = true;
    list_each (module, process->modules)
        if (is_bound_for_file(process, *module))
            look_up_imports(process, *module);
    if (process->file->object->kind == ELTOOL_KIND_PROGRAM)
        look_up_copies(process, process->file);
    return process->undefined;
}
