#include "hardware/pointers.h"

#include "elf/relocs.h"
#include "elf/symbols.h"

/* An indirect function is chosen at run time, and so has no target. */
static void apply(struct object *object, const struct reloc *reloc, struct pointer *pointer)
{
    const struct symbols *symbols = object->symbols;
    const Elf64_Sym *symbol =
        reloc->symbol && reloc->symbol < symbols->count ? &symbols->entries[reloc->symbol] : NULL;
    bool is_own =
        symbol && symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC;
    pointer->import = symbol && !is_own ? symbol_name(symbols, reloc->symbol) : NULL;
    pointer->target = is_own ? symbol->st_value + (uint64_t)reloc->addend
                      : reloc->type == object->machine->relative_type ? (uint64_t)reloc->addend
                                                                      : 0;
}

/* GNU ld stores each address in its place too, which spares a pass over the relocations. */
bool follow_pointers(struct object *object, pointer_list pointers, struct eltool_error *error)
{
    struct reloc_tables tables;
    bool are_stored = true;
    list_sort(pointers, compare_numbers);
    list_each (pointer, pointers)
        are_stored &= (pointer->target = (uint64_t)object_stored_value(object, pointer->place,
                                                                       object->word)) != 0;
    if (are_stored || !object->dynamic.present || !object->machine)
        return true;
    if (!object_symbols(object, error) || !object_reloc_tables(object, &tables, error))
        return false;
    for (const struct reloc_table *table = tables.items; table < tables.items + tables.count;
         table++) {
        struct reloc_cursor cursor;
        struct reloc reloc;
        uint64_t first = pointers.items[0].place, last = pointers.items[pointers.count - 1].place;
        reloc_start(&cursor, object, table);
        while (table->has_addends && !table->plt && reloc_next(&cursor, &reloc)) {
            struct pointer *pointer = reloc.offset >= first && reloc.offset <= last
                                          ? bsearch(&reloc.offset, pointers.items, pointers.count,
                                                    sizeof *pointer, compare_numbers)
                                          : NULL;
            if (pointer)
                apply(object, &reloc, pointer);
        }
    }
    return true;
}

struct pointer follow_slot(struct object *object, uint64_t place)
{
    struct pointer pointer = {.place = place};
    struct eltool_error error = {0};
    struct reloc_tables tables = {0};
    if (!object->dynamic.present || !object_symbols(object, &error) ||
        !object_reloc_tables(object, &tables, &error))
        return pointer;
    for (size_t i = tables.count; i--;) {
        struct reloc_cursor cursor;
        struct reloc reloc;
        reloc_start(&cursor, object, &tables.items[i]);
        reloc_skip_relative(&cursor);
        while (tables.items[i].has_addends && reloc_next(&cursor, &reloc))
            if (reloc.offset == place && reloc.symbol)
                return apply(object, &reloc, &pointer), pointer;
    }
    return pointer;
}
