/* A symbol in readelf's words, which users know. */
#include <stdio.h>

#include "elf/symbols.h"

static const char *const types[16] = {
    [STT_NOTYPE] = "NOTYPE",   [STT_OBJECT] = "OBJECT",   [STT_FUNC] = "FUNC",
    [STT_SECTION] = "SECTION", [STT_FILE] = "FILE",       [STT_COMMON] = "COMMON",
    [STT_TLS] = "TLS",         [STT_GNU_IFUNC] = "IFUNC",
};
static const char *const binds[16] = {
    [STB_LOCAL] = "LOCAL",
    [STB_GLOBAL] = "GLOBAL",
    [STB_WEAK] = "WEAK",
    [STB_GNU_UNIQUE] = "UNIQUE",
};
static const char *const visibilities[4] = {"DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"};

struct number_text {
    uint32_t number;
    char text[12];
};

const char *object_number_text(const struct object *object, uint32_t number)
{
    struct object *owner = (struct object *)object; /* only its memory of these texts changes */
    struct number_text *known = map_get_bytes(&owner->numbers, &number, sizeof number);
    if (!known && (known = arena_new(&owner->arena, struct number_text, 1))) {
        known->number = number;
        snprintf(known->text, sizeof known->text, "%u", number);
        map_add_bytes(&owner->arena, &owner->numbers, &known->number, sizeof number, known);
    }
    return known ? known->text : "?";
}

static const char *word_or_number(const struct symbols *symbols, const char *word, uint32_t number)
{
    return word ? word : object_number_text(symbols->object, number);
}

static const char *section_word(const struct symbols *symbols, size_t index)
{
    const struct object *object = symbols->object;
    uint32_t section = symbols->entries[index].st_shndx;
    if (section == SHN_UNDEF)
        return "UND";
    if (section == SHN_ABS || section == SHN_COMMON)
        return section == SHN_ABS ? "ABS" : "COMMON";
    if (section == SHN_XINDEX && index < symbols->section_indexes.size / 4)
        section = load32(symbols->section_indexes.data + 4 * index, object->swapped);
    else if (section >= SHN_LORESERVE)
        return object_number_text(object, section);
    const char *name =
        section < object->sections.count ? object->sections.items[section].name : NULL;
    return word_or_number(symbols, name, section);
}

void describe_symbol(const struct symbols *symbols, size_t index, struct eltool_symbol *record)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    const struct version *version = symbol_version(symbols, index);
    unsigned type = ELF64_ST_TYPE(symbol->st_info), bind = ELF64_ST_BIND(symbol->st_info);
    /* Field by field, since clearing the record first would take as long as all the rest. */
    record->member = NULL;
    record->name = symbol_name(symbols, index);
    record->version = version ? version->name : NULL;
    record->type = word_or_number(symbols, types[type], type);
    record->bind = word_or_number(symbols, binds[bind], bind);
    record->visibility = visibilities[ELF64_ST_VISIBILITY(symbol->st_other)];
    record->section = section_word(symbols, index);
    record->index = index;
    record->value = symbol->st_value;
    record->size = symbol->st_size;
    record->defined = symbol->st_shndx != SHN_UNDEF;
    record->default_version =
        version && !version->library && !(symbol_version_index(symbols, index) & VERSION_HIDDEN);
    if (type == STT_SECTION && !*record->name)
        record->name = record->section;
}
