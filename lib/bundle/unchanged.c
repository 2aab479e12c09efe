/*
 * Code reaches code and data by distances that no table lists, so all of those must keep their
 * addresses. Only the tables that the loader finds through PT_DYNAMIC may move.
 */

#include "bundle/steps.h"
#include "elf/relocs.h"
#include "elf/symbols.h"

struct edit {
    struct bundle *bundle;
    struct object *before, *after;
};

static bool may_move(const struct object *object, const struct section *section)
{
    const Elf64_Phdr *interpreter = object_segment(object, PT_INTERP);
    switch (section->header.sh_type) {
    case SHT_DYNAMIC:
    case SHT_DYNSYM:
    case SHT_STRTAB:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_GNU_versym:
    case SHT_GNU_verneed:
    case SHT_GNU_verdef:
    case SHT_NOTE:
    case SHT_REL:
    case SHT_RELA:
        return true;
    default:
        return interpreter && interpreter->p_vaddr == section->header.sh_addr;
    }
}

static bool keeps_its_place(const struct edit *edit, const Elf64_Shdr *section)
{
    const Elf64_Phdr *old = segment_holding(edit->before, section->sh_addr);
    const Elf64_Phdr *new = segment_holding(edit->after, section->sh_addr + section->sh_size - 1);
    if (!old)
        return true;
    if (!new || old->p_flags & ~new->p_flags)
        return false;
    struct span was = object_bytes_at(edit->before, section->sh_addr),
                is = object_bytes_at(edit->after, section->sh_addr);
    if (section->sh_type == SHT_NOBITS || was.size < section->sh_size)
        return true;
    return is.size >= section->sh_size && !memcmp(was.data, is.data, section->sh_size);
}

static const char *moved_section(const struct edit *edit)
{
    list_each (section, edit->before->sections) {
        const Elf64_Shdr *header = &section->header;
        bool takes_no_room =
            !header->sh_size || (header->sh_type == SHT_NOBITS && header->sh_flags & SHF_TLS);
        if (header->sh_flags & SHF_ALLOC && !takes_no_room && !may_move(edit->before, section) &&
            !keeps_its_place(edit, header))
            return text_of(edit->bundle, "has other bytes where its section %s was", section->name);
    }
    return NULL;
}

static const char *moved_entry_point(const struct edit *edit)
{
    static const int64_t tags[] = {
        DT_INIT,         DT_FINI,          DT_INIT_ARRAY,      DT_INIT_ARRAYSZ, DT_FINI_ARRAY,
        DT_FINI_ARRAYSZ, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, DT_PLTGOT};
    if (edit->before->header.e_entry != edit->after->header.e_entry)
        return "has another entry point";
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (dynamic_value(edit->before, tags[i]) != dynamic_value(edit->after, tags[i]))
            return "has other constructors or destructors, or another GOT";
    return NULL;
}

static const char *moved_segment(const struct edit *edit)
{
    static const uint32_t types[] = {PT_TLS, PT_GNU_EH_FRAME, PT_GNU_STACK};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const Elf64_Phdr *old = object_segment(edit->before, types[i]),
                         *new = object_segment(edit->after, types[i]);
        if (old && (!new || old->p_vaddr != new->p_vaddr || old->p_memsz != new->p_memsz ||
                    old->p_flags != new->p_flags))
            return "has another segment for its TLS, its unwinding or its stack";
    }
    return NULL;
}

static bool is_same_symbol(const struct edit *edit, size_t index)
{
    const struct symbols *before = edit->before->symbols, *after = edit->after->symbols;
    const Elf64_Sym *old = &before->entries[index], *new = &after->entries[index];
    const struct section *section = section_at(edit->before, old->st_value);
    bool follows_table = section && may_move(edit->before, section);
    return old->st_info == new->st_info && old->st_size == new->st_size &&
           (old->st_value == new->st_value || follows_table) &&
           (old->st_shndx == SHN_UNDEF) == (new->st_shndx == SHN_UNDEF) &&
           same_text(symbol_name(before, index), symbol_name(after, index)) &&
           same_text(symbol_version_name(before, index), symbol_version_name(after, index));
}

static const char *changed_symbol(const struct edit *edit)
{
    const struct symbols *before = object_symbols(edit->before, &edit->bundle->failure);
    const struct symbols *after =
        before ? object_symbols(edit->after, &edit->bundle->failure) : NULL;
    if (!after)
        return NULL;
    if (before->count != after->count)
        return "has another number of symbols";
    for (size_t i = 1; i < before->count; i++)
        if (!is_same_symbol(edit, i))
            return text_of(edit->bundle, "has another symbol in place of %s",
                           symbol_name(before, i));
    return NULL;
}

static const char *changed_relocations(const struct edit *edit)
{
    struct eltool_error *error = &edit->bundle->failure;
    struct reloc_tables before, after;
    if (!object_reloc_tables(edit->before, &before, error) ||
        !object_reloc_tables(edit->after, &after, error))
        return NULL;
    bool are_same = before.count == after.count;
    for (size_t i = 0; are_same && i < before.count; i++) {
        struct span was = before.items[i].bytes, is = after.items[i].bytes;
        are_same = was.size == is.size && (!was.size || !memcmp(was.data, is.data, was.size));
    }
    return are_same ? NULL : "has other relocations";
}

const char *damage_by_edit(struct bundle *bundle, struct object *before, struct object *after)
{
    static const char *(*const tests[])(const struct edit *) = {
        moved_section, moved_entry_point, moved_segment, changed_symbol, changed_relocations};
    struct edit edit = {bundle, before, after};
    const char *damage = NULL;
    if (!object_map(after, &bundle->failure) || !object_map(before, &bundle->failure) ||
        !object_read_all_sections(before, &bundle->failure))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tests) && !damage && !has_failed(bundle); i++)
        damage = tests[i](&edit);
    return damage;
}
