/* What crashes or is refused at the start, although every library and symbol is found. */
#include "check/rules/rules.h"
#include "process/undefined.h"
#include "system/folders.h"

static bool is_bound_at_once(struct eltool_process *process, const struct ifunc_import *import)
{
    const struct references *references =
        binary_references(import->user->binary, &process->failure);
    for (uint32_t link = references ? references->first[import->symbol] : 0; link;) {
        struct undefined use = {import->user, &references->list.items[link - 1]};
        if (!is_bound_lazily(process, &use))
            return true;
        link = use.reference->next;
    }
    return false;
}

static bool is_relocated_too_late(const struct ifunc_import *import)
{
    list_each (module, import->user->load->relocation_order)
        if (*module == import->user || *module == import->provider)
            return *module == import->user && import->provider->load == import->user->load;
    return false;
}

/* A resolver that reads its own GOT crashes, as glibc's do. Any other resolver may survive. */
static void report_early_ifunc(struct check *check, const struct ifunc_import *import)
{
    const struct eltool_process *process = check->process;
    const struct module *user = import->user, *provider = import->provider;
    bool is_in_program = provider->object->kind == ELTOOL_KIND_PROGRAM;
    bool is_refused = is_in_program && process->traits->refuses_early_ifunc;
    bool crashes = is_of_libc_family(process->traits, provider->object->dynamic.soname) &&
                   provider->object->header.e_machine == EM_X86_64;
    const char *advice = is_in_program
                             ? "move the function into a library that it needs"
                             : words(check, "link %s with %s", name_of(user), name_of(provider));
    struct about_symbol symbol = {with_actor(check, user, "binds at once to "),
                                  .name = symbol_name(user->object->symbols, import->symbol)};
    struct finding *finding = report_symbol(
        check, symbol, advice, ", an indirect function of %s, which is not relocated yet, so %s",
        name_of(provider),
        is_refused ? "the loader stops"
        : crashes  ? "it crashes"
                   : "it may crash");
    finding->is_error = is_refused || crashes;
    finding->culprit = library_of(check->survey, user);
}

static void check_early_ifuncs(struct check *check)
{
    struct eltool_process *process = check->process;
    /* The survey has found the process sound, but has not asked this. */
    undefined_references(process);
    list_each (import, process->ifunc_imports)
        if (is_bound_at_once(process, import) && order_loads(process) &&
            is_relocated_too_late(import))
            report_early_ifunc(check, import);
}

static bool is_direct_access(const struct module *program, const struct reference *reference)
{
    const Elf64_Sym *symbol = &program->object->symbols->entries[reference->symbol];
    return reference->symbol &&
           (reference->class == LOOKUP_COPY ||
            (reference->class == LOOKUP_PLT && symbol->st_shndx == SHN_UNDEF && symbol->st_value));
}

static bool any_needs_indirect_access(const struct eltool_process *process)
{
    list_each (module, process->modules)
        if (*module != process->program && (*module)->object->notes.needs_indirect_access)
            return true;
    return false;
}

static void check_protected_symbols(struct check *check)
{
    struct eltool_process *process = check->process;
    struct module *program = process->file;
    if (program->object->kind != ELTOOL_KIND_PROGRAM ||
        !process->traits->guards_protected_symbols || !any_needs_indirect_access(process))
        return;
    const struct references *references = binary_references(program->binary, &process->failure);
    for (size_t i = 0; references && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        struct definition found = is_direct_access(program, reference)
                                      ? resolve(process, program, reference)
                                      : (struct definition){0};
        if (found.module && found.module->object->notes.needs_indirect_access &&
            ELF64_ST_VISIBILITY(symbol_of(found)->st_other) == STV_PROTECTED)
            report_symbol(
                check, (struct about_symbol){"has its own address for ", .name = reference->name},
                "compile it with -fPIC or -mno-direct-extern-access",
                ", which is protected in %s, and the loader refuses that", name_of(found.module));
    }
}

/*
 * An editor makes room for more program headers by moving the sections after them. That leaves
 * their old place in the segment, so only the sections show it.
 */
static void check_function_section(struct check *check, int64_t tag, const char *name)
{
    struct object *object = check->object;
    uint64_t address = dynamic_value(object, tag);
    const Elf64_Phdr *segment = address ? segment_holding(object, address) : NULL;
    if (!segment || segment->p_offset || !(segment->p_flags & PF_X) ||
        !object_read_sections(object, &check->process->failure) || !object->sections.count)
        return;
    const struct section *section = section_at(object, address);
    if (!section || !(section->header.sh_flags & SHF_EXECINSTR))
        report(check, name, "link it again, or patch it with a newer tool",
               "has a %s that leads to no code, as when an editor has moved the section and not "
               "the entry",
               name);
}

static const char *newest_of_libc(const struct object *libc)
{
    return libc ? newest_version(libc, "GLIBC_2") : NULL;
}

/* libc and the loader share private data, whose layout no version guards. */
static void check_libc_release(struct check *check)
{
    const struct loader *loader = check->process->loader;
    const struct module *libc = map_get(&check->process->by_soname, "libc.so.6");
    const char *own = NULL;
    if (!libc || check->object->kind != ELTOOL_KIND_PROGRAM ||
        libc->public.found_by >= ELTOOL_FOUND_BY_CACHE || !loader_object(loader) ||
        !same_text(loader->name, loader->machine->glibc_interpreter))
        return;
    for (size_t i = 0; !own && i < loader->defaults.count; i++)
        own = newest_of_libc(libc_in(loader, loader->defaults.items[i]->path));
    const char *found = newest_of_libc(libc->object);
    if (!own || !found || same_text(own, found))
        return;
    struct finding *finding =
        report(check, "libc.so.6", "take all parts of glibc, the loader too, from one build",
               "loads %s, of glibc %s, with the loader of %s, and will probably crash",
               libc->public.path, version_number(found), loader->traits.release);
    finding->is_error = false;
    finding->culprit = library_of(check->survey, libc);
}

void check_start_up_faults(struct check *check)
{
    check_start_up_problems(check);
    if (check->process->loader->machine->no_binding || !check->object->dynamic.present ||
        !open_scopes(check->process))
        return;
    check_function_section(check, DT_INIT, "DT_INIT");
    check_function_section(check, DT_FINI, "DT_FINI");
    check_early_ifuncs(check);
    /* A private symbol that is missing has told of this already. */
    if (!check->process->undefined.count)
        check_libc_release(check);
    check_protected_symbols(check);
}
