/* Listing a file's symbols. */
#include "elf/symbols.h"

#include <stdlib.h>

#include "file/file.h"

struct listing {
    eltool_symbol_visitor *visit;
    void *data;
};

/* In .symtab a version is spelt as part of the name. */
static bool visit_versioned_name(const struct listing *listing, struct eltool_symbol *symbol,
                                 const char *at)
{
    char *name = strndup(symbol->name, (size_t)(at - symbol->name));
    if (!name)
        return false;
    symbol->name = name;
    symbol->default_version = at[1] == '@';
    symbol->version = at + strspn(at, "@");
    listing->visit(symbol, listing->data);
    free(name);
    return true;
}

static bool list_table(const struct listing *listing, const struct symbols *symbols,
                       const char *member, bool spells_versions, struct eltool_error *error)
{
    struct name_budget budget = name_budget_of(symbols->object);
    bool measures =
        has_long_names(symbols->strings) || has_long_names(symbols->object->section_names);
    struct eltool_symbol record, *symbol = &record;
    for (size_t i = 1; i < symbols->count; i++) {
        if (!symbol_is_sound(symbols, i, error))
            return false;
        prefetch_after(symbols, i);
        describe_symbol(symbols, i, symbol);
        symbol->member = member;
        if (measures &&
            !spend_on_name(&budget, strlen(symbol->name) + strlen(symbol->section), error))
            return false;
        bool spelt = spells_versions && ELF64_ST_TYPE(symbols->entries[i].st_info) != STT_FILE;
        const char *at = spelt ? strchr(symbol->name, '@') : NULL;
        if (!at || at == symbol->name)
            listing->visit(symbol, listing->data);
        else if (!visit_versioned_name(listing, symbol, at))
            return fail_memory(error, symbols->object->path);
    }
    return true;
}

static bool list_static(struct object *object, const char *member, void *listing,
                        struct eltool_error *error)
{
    struct symbols symbols;
    if (!object_read_all_sections(object, error))
        return false;
    const struct section *section = section_of_type(object, SHT_SYMTAB);
    if (!section)
        return member || fail(error, ELTOOL_NOT_FOUND, object->path,
                              "has no .symtab: it was stripped, and only dynamic symbols are left");
    return section_symbols(object, section, &symbols, error) &&
           list_table(listing, &symbols, member, true, error);
}

static bool list_dynamic(struct object *object, const struct listing *listing,
                         struct eltool_error *error)
{
    struct symbols symbols;
    return object_is_loadable(object, error) && object_read_sections(object, error) &&
           object_all_symbols(object, &symbols, error) &&
           list_table(listing, &symbols, NULL, false, error);
}

bool eltool_file_symbols(struct eltool_file *file, enum eltool_symbol_table table,
                         eltool_symbol_visitor *visit, void *data, struct eltool_error *error)
{
    struct listing listing = {visit, data};
    bool done = table == ELTOOL_STATIC_SYMBOLS
                    ? object_each_member(file->object, list_static, &listing, error)
                    : list_dynamic(file->object, &listing, error);
    return file_answered(file, done, error);
}
