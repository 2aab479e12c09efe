#include "system/references.h"

#include "elf/hash.h"
#include "elf/relocs.h"

const struct reference *find_reference(const struct references *references, uint32_t symbol,
                                       enum lookup_class class)
{
    for (uint32_t link = references->first[symbol]; link;
         link = references->list.items[link - 1].next)
        if (references->list.items[link - 1].class == class)
            return &references->list.items[link - 1];
    return NULL;
}

static unsigned uses_of(const struct reloc_table *table, const struct reloc_type *type)
{
    if (type->formula == FORMULA_TLS_STATIC || type->formula == FORMULA_TLS_NEGATED)
        return USE_AT_ONCE | USE_STATIC_TLS;
    if (type->formula == FORMULA_TLS_DESCRIPTOR)
        return USE_AT_ONCE | USE_TLS_DESCRIPTOR;
    if (type->formula == FORMULA_TLS_MODULE)
        return USE_AT_ONCE | USE_TLS_MODULE;
    return table->plt ? 0 : USE_AT_ONCE;
}

static bool add_reference(struct object *object, struct references *references, uint32_t symbol,
                          enum lookup_class class, unsigned uses, struct eltool_error *error)
{
    if (symbol && !symbol_is_sound(object->symbols, symbol, error))
        return false;
    struct reference *known = (struct reference *)find_reference(references, symbol, class);
    if (known) {
        known->uses |= (unsigned char)uses;
        return true;
    }
    list_add(&object->arena, &references->list,
             (struct reference){.symbol = symbol,
                                .next = references->first[symbol],
                                .class = (unsigned char)class,
                                .uses = (unsigned char)uses});
    references->first[symbol] = (uint32_t)references->list.count;
    return arena_held(&object->arena, object->path, error);
}

static bool scan_table(struct object *object, const struct reloc_table *table,
                       struct references *references, struct eltool_error *error)
{
    struct reloc_cursor cursor;
    struct reloc reloc;
    reloc_start(&cursor, object, table);
    for (reloc_skip_relative(&cursor); reloc_next(&cursor, &reloc);) {
        const struct reloc_type *type = machine_reloc(object->machine, reloc.type);
        unsigned uses = uses_of(table, type);
        prefetch_symbol(object->symbols, reloc_symbol_ahead(&cursor, SYMBOL_LEAD));
        references->has_irelative |= type->formula == FORMULA_IRELATIVE;
        references->has_slot_addend |= table->plt && type->formula == FORMULA_SLOT && reloc.addend;
        if (type->formula == FORMULA_NONE || type->formula == FORMULA_RELATIVE)
            continue;
        /* Without a symbol a relocation is about the object's own TLS block, or needs no lookup. */
        if ((reloc.symbol || uses & (USE_STATIC_TLS | USE_TLS_DESCRIPTOR)) &&
            !add_reference(object, references, reloc.symbol, type->lookup_class, uses, error))
            return false;
    }
    return reloc_finished(&cursor, error);
}

static void read_name(const struct symbols *symbols, struct reference *reference)
{
    size_t length;
    reference->name = reference->symbol ? symbol_name(symbols, reference->symbol) : "";
    reference->hash = gnu_hash(reference->name, &length);
    reference->length = (uint32_t)length;
}

struct reference reference_to(const struct symbols *symbols, uint32_t symbol,
                              enum lookup_class class)
{
    struct reference reference = {.symbol = symbol, .class = (unsigned char)class};
    read_name(symbols, &reference);
    return reference;
}

static bool hash_names(const struct object *object, struct references *references,
                       struct eltool_error *error)
{
    struct name_budget budget = name_budget_of(object);
    list_each (reference, references->list) {
        prefetch_references(object->symbols, references, reference);
        read_name(object->symbols, reference);
        if (!spend_on_name(&budget, reference->length, error))
            return false;
    }
    return true;
}

static bool find_those_of_tls(struct object *object, struct references *references,
                              struct eltool_error *error)
{
    for (uint32_t i = 0; i < references->list.count; i++)
        if (references->list.items[i].uses & (USE_TLS_MODULE | USE_STATIC_TLS | USE_TLS_DESCRIPTOR))
            list_add(&object->arena, &references->of_tls, i);
    return arena_held(&object->arena, object->path, error);
}

static bool read_references(struct object *object, struct references *references,
                            struct eltool_error *error)
{
    struct reloc_tables tables;
    if (!object_symbols(object, error) || !object_reloc_tables(object, &tables, error))
        return false;
    size_t count = object->symbols->count;
    references->first = arena_new(&object->arena, uint32_t, count + 1);
    /* Room that is never used is cheaper than growing. */
    list_reserve(&object->arena, &references->list, count);
    if (!arena_held(&object->arena, object->path, error))
        return false;
    list_each (table, tables)
        if (!scan_table(object, table, references, error))
            return false;
    return hash_names(object, references, error) && find_those_of_tls(object, references, error);
}

const struct references *binary_references(struct binary *binary, struct eltool_error *error)
{
    struct object *object = binary->object;
    if (binary->references)
        return binary->references;
    struct references *references = arena_new(&object->arena, struct references, 1);
    if (!references)
        (void)fail_memory(error, object->path);
    else if (read_references(object, references, error))
        binary->references = references;
    return binary->references;
}
