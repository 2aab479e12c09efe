#include "calls/calls.h"

#include "calls/names.h"
#include "elf/relocs.h"
#include "file/file.h"

/* NAME stands for any version of the symbol, and NAME@VERSION for one version. */
static bool is_wanted(const struct call_search *search, const struct symbols *symbols, size_t index)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    if (!search->name)
        return symbol->st_value == search->address && symbol->st_shndx != SHN_UNDEF &&
               ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
    const char *name = symbol_name(symbols, index), *wanted = search->name;
    size_t length = strcspn(wanted, "@");
    if (strncmp(name, wanted, length) != 0 || (name[length] && name[length] != '@'))
        return false;
    const char *version = name[length] ? name + length : symbol_version_name(symbols, index);
    wanted += length;
    return !*wanted ||
           (version && same_text(version + strspn(version, "@"), wanted + strspn(wanted, "@")));
}

static void find_definitions(struct call_search *search, const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        const Elf64_Sym *symbol = &symbols->entries[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (!is_wanted(search, symbols, i))
            continue;
        if (symbol->st_shndx == SHN_UNDEF)
            search->result.imported |= symbols == search->object->symbols;
        else if (type == STT_GNU_IFUNC)
            list_add(search->arena, &search->resolvers, symbol->st_value);
        else if (type == STT_FUNC || (type == STT_NOTYPE && symbol->st_shndx != SHN_ABS))
            list_add(search->arena, &search->definitions, symbol->st_value);
    }
}

static void find_clones(struct call_search *search)
{
    list_each (function, search->object->functions->sorted)
        if (is_clone_of(function->name, search->name) &&
            !has_address(search->definitions, function->address))
            list_add(search->arena, &search->clones, function->address);
}

static void find_got(struct call_search *search)
{
    list_each (section, search->object->sections) {
        const Elf64_Shdr *header = &section->header;
        if (!section->name || !starts_with(section->name, ".got") ||
            !(header->sh_flags & SHF_ALLOC) || !header->sh_size)
            continue;
        list_add(search->arena, &search->got_starts, header->sh_addr);
        list_add(search->arena, &search->got_ends, header->sh_addr + header->sh_size);
    }
    sort_addresses(search->got_starts);
    sort_addresses(search->got_ends);
}

/* Some machines fill the GOT with the type that also stores a pointer in data. */
static bool is_slot(const struct call_search *search, const struct reloc_type *type,
                    const struct reloc_table *table, uint64_t offset)
{
    uint64_t start = last_up_to(search->got_starts, offset);
    return table->plt || strstr(type->name, "_GLOB_DAT") ||
           (start && start >= last_up_to(search->got_ends, offset));
}

static void add_slot(struct call_search *search, const struct reloc_table *table,
                     const struct reloc *reloc)
{
    const struct object *object = search->object;
    const struct reloc_type *type = machine_reloc(object->machine, reloc->type);
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    if (!is_slot(search, type, table, reloc->offset)) {
        search->result.address_uses++;
        return;
    }
    struct site *site = add_site(search, ELTOOL_GOT_SLOT, reloc->offset);
    site->public.relocation = reloc_type_name(object, reloc->type);
    site->symbol = reloc->symbol;
    site->public.read_only =
        relro && reloc->offset >= relro->p_vaddr &&
        reloc->offset < round_down(relro->p_vaddr + relro->p_memsz, SMALLEST_PAGE);
    list_add(search->arena, &search->slots, reloc->offset);
    if (table->plt)
        list_add(search->arena, &search->plt_slots, reloc->offset);
    /* A program, and a library that binds to itself, prefer their own definition to a preload. */
    const Elf64_Sym *symbol = reloc->symbol ? &object->symbols->entries[reloc->symbol] : NULL;
    search->result.interposable |=
        symbol && (symbol->st_shndx == SHN_UNDEF ||
                   (object->kind == ELTOOL_KIND_LIBRARY && !object_is_symbolic(object) &&
                    ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT));
}

static bool find_slots_in(struct call_search *search, const struct reloc_table *table,
                          struct eltool_error *error)
{
    const struct object *object = search->object;
    struct reloc_cursor cursor;
    struct reloc reloc;
    reloc_start(&cursor, object, table);
    for (reloc_skip_relative(&cursor); reloc_next(&cursor, &reloc);) {
        enum formula formula = machine_reloc(object->machine, reloc.type)->formula;
        if (reloc.symbol && !symbol_is_sound(object->symbols, reloc.symbol, error))
            return false;
        uint64_t addend = (uint64_t)(table->has_addends || formula != FORMULA_IRELATIVE
                                         ? reloc.addend
                                         : object_stored_value(object, reloc.offset, object->word));
        if (formula == FORMULA_IRELATIVE ? has_address(search->resolvers, addend)
                                         : reloc.symbol && formula < FORMULA_SIZE &&
                                               is_wanted(search, object->symbols, reloc.symbol))
            add_slot(search, table, &reloc);
    }
    return reloc_finished(&cursor, error);
}

static bool find_slots(struct call_search *search, struct eltool_error *error)
{
    struct object *object = search->object;
    struct reloc_tables tables;
    if (!object_reloc_tables(object, &tables, error))
        return false;
    find_got(search);
    /* A static program has slots for its indirect functions, which only a section shows. */
    list_each (section, object->sections)
        if (!object->dynamic.present && !tables.count && section->header.sh_flags & SHF_ALLOC &&
            section_reloc_table(section, &tables.items[0]) &&
            section_bytes(object, section, &tables.items[0].bytes, error))
            tables.items[tables.count++].plt = true;
    list_each (table, tables)
        if (!find_slots_in(search, table, error))
            return false;
    sort_addresses(search->slots);
    sort_addresses(search->plt_slots);
    return true;
}

static bool read_symbols(struct call_search *search, struct eltool_error *error)
{
    struct object *object = search->object;
    struct symbols full;
    if (!object_is_loadable(object, error) || !object_functions(object, error))
        return false;
    const struct section *section = section_of_type(object, SHT_SYMTAB);
    find_definitions(search, object->symbols);
    if (section && section_symbols(object, section, &full, error))
        find_definitions(search, &full);
    if (!search->name)
        list_add(search->arena, &search->definitions, search->address);
    sort_addresses(search->definitions);
    sort_addresses(search->resolvers);
    if (search->name && search->with_clones)
        find_clones(search);
    search->result.defined =
        search->definitions.count || search->resolvers.count || search->clones.count;
    return true;
}

static int compare_sites(const void *left, const void *right)
{
    const struct eltool_call *a = left, *b = right;
    if ((a->kind == ELTOOL_GOT_SLOT) != (b->kind == ELTOOL_GOT_SLOT))
        return a->kind == ELTOOL_GOT_SLOT ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

bool find_calls(struct call_search *search, struct eltool_error *error)
{
    const struct object *object = search->object;
    bool x86 = object->header.e_machine == EM_X86_64 && !object->swapped;
    if (!read_symbols(search, error) || !find_slots(search, error))
        return false;
    search->result.decoded = !search->slots_only && (x86 || object->header.e_machine == EM_AARCH64);
    if (search->result.decoded &&
        (search->slots.count || search->definitions.count || search->clones.count)) {
        find_code(search);
        if (!x86)
            decode_aarch64(search);
        else if (!decode_x86_64(search, error))
            return false;
    }
    if (search->name && !search->result.imported && !search->slots_only)
        find_runtime_lookup(search);
    list_sort(search->sites, compare_sites);
    return arena_held(search->arena, object->path, error);
}

const struct eltool_calls *eltool_file_calls(struct eltool_file *file, const char *name,
                                             struct eltool_error *error)
{
    struct object *object = file->object;
    struct call_search *search = arena_new(&object->arena, struct call_search, 1);
    if (!arena_held(&object->arena, object->path, error))
        return NULL;
    *search = (struct call_search){
        .arena = &object->arena, .object = object, .name = name, .with_clones = true};
    if (!file_answered(file, find_calls(search, error), error))
        return NULL;
    const struct eltool_call **link = &search->result.first;
    struct name_budget budget = name_budget_of(object);
    list_each (site, search->sites) {
        if (site->public.caller && !spend_on_name(&budget, strlen(site->public.caller), error))
            return NULL;
        if (site->public.clone && !spend_on_name(&budget, strlen(site->public.clone), error))
            return NULL;
        *link = &site->public;
        link = &site->public.next;
    }
    return &search->result;
}
