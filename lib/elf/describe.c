/* A symbol in words. They are readelf's, which users know. */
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

static const char *word_or_number(const char *word, unsigned number, char buffer[12])
{
    if (word)
        return word;
    snprintf(buffer, 12, "%u", number);
    return buffer;
}

static const char *section_word(const struct symbols *symbols, size_t index, char buffer[12])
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
        return word_or_number(NULL, section, buffer);
    const char *name =
        section < object->sections.count ? object->sections.items[section].name : NULL;
    return word_or_number(name, section, buffer);
}

void describe_symbol(const struct symbols *symbols, size_t index,
                     struct symbol_description *description)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    const struct version *version = symbol_version(symbols, index);
    unsigned type = ELF64_ST_TYPE(symbol->st_info), bind = ELF64_ST_BIND(symbol->st_info);
    struct eltool_symbol *record = &description->record;
    *record = (struct eltool_symbol){
        .name = symbol_name(symbols, index),
        .version = version ? version->name : NULL,
        .type = word_or_number(types[type], type, description->numbers[0]),
        .bind = word_or_number(binds[bind], bind, description->numbers[1]),
        .visibility = visibilities[ELF64_ST_VISIBILITY(symbol->st_other)],
        .section = section_word(symbols, index, description->numbers[2]),
        .index = index,
        .value = symbol->st_value,
        .size = symbol->st_size,
        .defined = symbol->st_shndx != SHN_UNDEF,
        .default_version = version && !version->library &&
                           !(symbol_version_index(symbols, index) & VERSION_HIDDEN),
    };
    if (type == STT_SECTION && !*record->name)
        record->name = record->section;
}
