/* Listing a file's relocations as they are stored. */
#include "elf/relocs.h"
#include "elf/symbols.h"
#include "file/file.h"

struct listing {
    eltool_relocation_visitor *visit;
    void *data;
    const char *member;
    struct symbols symbols;
    struct name_budget budget;
    bool measures_sections;
    uint64_t allowance; /* of packed entries, for all tables */
};

static bool name_symbol(struct listing *listing, uint32_t index, struct eltool_relocation *record,
                        struct eltool_error *error)
{
    const struct symbols *symbols = &listing->symbols;
    struct eltool_symbol section;
    if (!symbol_is_sound(symbols, index, error))
        return false;
    record->symbol = symbol_name(symbols, index);
    record->version = symbol_version_name(symbols, index);
    if (ELF64_ST_TYPE(symbols->entries[index].st_info) == STT_SECTION) {
        describe_symbol(symbols, index, &section);
        record->symbol = section.name;
    }
    return spend_on_name(&listing->budget, strlen(record->symbol), error);
}

static bool list_table(struct listing *listing, const struct object *object,
                       const struct reloc_table *table, const char *section,
                       struct eltool_error *error)
{
    struct eltool_relocation record = {
        .member = listing->member, .section = section, .has_addend = table->has_addends};
    struct reloc_cursor cursor;
    struct reloc reloc;
    uint64_t named_type = UINT64_MAX;
    reloc_start(&cursor, object, table);
    cursor.allowance = listing->allowance;
    while (reloc_next(&cursor, &reloc)) {
        if (listing->measures_sections && !spend_on_name(&listing->budget, strlen(section), error))
            return false;
        record.symbol = record.version = NULL;
        if (reloc.symbol) {
            prefetch_symbol(&listing->symbols, reloc_symbol_ahead(&cursor, SYMBOL_LEAD));
            prefetch_name(&listing->symbols, reloc_symbol_ahead(&cursor, NAME_LEAD));
            if (!name_symbol(listing, reloc.symbol, &record, error))
                return false;
        }
        if (reloc.type != named_type)
            record.type = reloc_type_name(object, reloc.type);
        named_type = reloc.type;
        record.offset = reloc.offset;
        record.addend = reloc.addend;
        listing->visit(&record, listing->data);
    }
    listing->allowance = cursor.allowance;
    return reloc_finished(&cursor, error);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct reloc_table *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool list_dynamic(struct listing *listing, struct object *object, struct eltool_error *error)
{
    struct reloc_tables tables;
    if (!object_reloc_tables(object, &tables, error) ||
        !object_all_symbols(object, &listing->symbols, error))
        return false;
    list_sort(tables, compare_addresses);
    list_each (table, tables) {
        const struct section *section = section_at(object, table->address);
        if (!list_table(listing, object, table,
                        section && section->name ? section->name : table->tag, error))
            return false;
    }
    return true;
}

static bool list_sections(struct listing *listing, struct object *object,
                          struct eltool_error *error)
{
    if (!object_read_all_sections(object, error))
        return false;
    const struct section *symbols = section_of_type(object, SHT_SYMTAB);
    listing->symbols = (struct symbols){.object = object};
    if (symbols && !section_symbols(object, symbols, &listing->symbols, error))
        return false;
    uint64_t total = 0;
    list_each (section, object->sections) {
        struct reloc_table table;
        if (!section_reloc_table(section, &table))
            continue;
        if (!section_bytes(object, section, &table.bytes, error))
            return false;
        if ((total += table.bytes.size) > object->size)
            return malformed(error, object, "its relocation sections overlap");
        if (!list_table(listing, object, &table, table.tag, error))
            return false;
    }
    return true;
}

static bool list_object(struct object *object, const char *member, void *data,
                        struct eltool_error *error)
{
    struct listing *listing = data;
    listing->member = member;
    listing->budget = name_budget_of(object);
    if ((object->kind != ELTOOL_KIND_OBJECT && !object_is_loadable(object, error)) ||
        !object_read_sections(object, error))
        return false;
    listing->measures_sections = has_long_names(object->section_names);
    listing->allowance = packed_allowance(object);
    return (object->dynamic.present ? list_dynamic : list_sections)(listing, object, error);
}

bool eltool_file_relocations(struct eltool_file *file, eltool_relocation_visitor *visit, void *data,
                             struct eltool_error *error)
{
    struct listing listing = {.visit = visit, .data = data};
    return file_answered(file, object_each_member(file->object, list_object, &listing, error),
                         error);
}
