#include "elf/linkage.h"

#include <sys/param.h>

bool object_exports(struct object *object, const char *name, struct arena *asker)
{
    struct eltool_error error;
    const struct hash_table *table = object_hash_table(object, &error);
    if (!table) {
        keep_lack_of_memory(asker, &error);
        return false;
    }
    size_t length;
    uint32_t hash = gnu_hash(name, &length);
    if (!may_define(table, hash))
        return false;
    uint32_t bucket = (table->gnu ? hash : sysv_hash(name)) % table->bucket_count;
    uint32_t index = hash_bucket(table, bucket);
    /* A chain that has been overwritten need not end. */
    for (uint32_t left = table->symbol_count; index && left--; index = hash_next(table, index))
        if (hash_may_match(table, index, hash) &&
            symbol_is_export(&object->symbols->entries[index]) &&
            same_text(symbol_name(object->symbols, index), name))
            return true;
    return false;
}

/* DT_GNU_HASH covers an import only if a program takes its address. */
static size_t end_of_imports(const struct object *object)
{
    const struct hash_table *table = object->hash;
    bool come_first = table->gnu && object->kind == ELTOOL_KIND_LIBRARY &&
                      table->symbol_count > table->first_symbol;
    return come_first ? MIN(table->first_symbol, object->symbols->count) : object->symbols->count;
}

uint32_t next_import(const struct object *object, uint32_t index)
{
    for (size_t end = end_of_imports(object); ++index < end;)
        if (object->symbols->entries[index].st_shndx == SHN_UNDEF)
            return index;
    return 0;
}

bool object_imports(const struct object *object, const char *name)
{
    for (uint32_t index = 0; (index = next_import(object, index));)
        if (same_text(symbol_name(object->symbols, index), name))
            return true;
    return false;
}

const char *first_user_of_version(struct object *object, const struct version *version)
{
    struct eltool_error ignored;
    const struct symbols *symbols = object_symbols(object, &ignored);
    for (size_t i = 1; symbols && i < symbols->count; i++)
        if (symbol_version(symbols, i) == version && symbol_has_name(symbols, i))
            return symbol_name(symbols, i);
    return NULL;
}

const char *object_opens_with(const struct object *object)
{
    static const char *const functions[] = {"dlopen",        "dlmopen",           "lt_dlopen",
                                            "lt_dlopenext",  "apr_dso_load",      "uv_dlopen",
                                            "g_module_open", "g_module_open_full"};
    for (uint32_t index = 0; (index = next_import(object, index));) {
        const char *name = symbol_name(object->symbols, index);
        for (size_t i = 0; i < COUNT_OF(functions); i++)
            if (*name == *functions[i] && same_text(name, functions[i]))
                return functions[i];
    }
    return NULL;
}
