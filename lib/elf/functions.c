/* Naming an address by the function that holds it. */
#include "elf/symbols.h"

static void add_functions(struct object *object, const struct symbols *symbols,
                          struct functions *functions)
{
    for (size_t i = 1; i < symbols->count; i++) {
        const Elf64_Sym *symbol = &symbols->entries[i];
        const char *name = symbol_name(symbols, i);
        if (!*name || symbol->st_shndx == SHN_UNDEF || !symbol_is_function(symbol))
            continue;
        unsigned rank = 2U * !symbol_is_export(symbol) + (*name == '_');
        list_add(&object->arena, &functions->sorted,
                 (struct function){symbol->st_value, symbol->st_size, name, rank});
    }
}

/* The best name of an address comes last, where the search ends. */
static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (!a->size != !b->size)
        return a->size ? 1 : -1;
    return a->rank != b->rank ? (int)b->rank - (int)a->rank : strncmp(b->name, a->name, 256);
}

const struct functions *object_functions(struct object *object, struct eltool_error *error)
{
    if (object->functions)
        return object->functions;
    const struct symbols *dynamic = object_symbols(object, error);
    if (!dynamic || !object_read_sections(object, error))
        return NULL;
    struct functions *functions = arena_new(&object->arena, struct functions, 1);
    if (functions) {
        /* .symtab only adds names, so a damaged table costs only names. */
        const struct section *section = section_of_type(object, SHT_SYMTAB);
        struct symbols full;
        add_functions(object, dynamic, functions);
        if (section && section_symbols(object, section, &full, error))
            add_functions(object, &full, functions);
        list_sort(functions->sorted, compare_functions);
    }
    if (arena_held(&object->arena, object->path, error))
        object->functions = functions;
    return object->functions;
}

const struct function *function_holding(const struct functions *functions, uint64_t address)
{
    size_t low = 0, high = functions->sorted.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (functions->sorted.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct function *function = low ? &functions->sorted.items[low - 1] : NULL;
    if (function && (address == function->address || address - function->address < function->size))
        return function;
    return NULL;
}
