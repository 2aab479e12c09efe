/* Questions about what one object imports and exports, whatever process it is in. */
#ifndef ELF_LINKAGE_H
#define ELF_LINKAGE_H

#include "elf/hash.h"

/* The symbols that a hash table covers start here. */
static inline uint32_t first_hashed(const struct hash_table *table)
{
    return table->first_symbol ? table->first_symbol : 1;
}

/* A GNU chain holds all but the lowest bit of each hash, so that the name need not be read. */
static inline uint32_t odd_hash_of(const struct hash_table *table, const struct symbols *symbols,
                                   uint32_t symbol, struct name_budget *budget,
                                   struct eltool_error *error)
{
    size_t length;
    if (table->gnu)
        return hash_chain_word(table, symbol) | 1;
    uint32_t hash = gnu_hash(symbol_name(symbols, symbol), &length);
    spend_on_name(budget, length, error);
    return hash | 1;
}

/*
 * In any version. An object whose tables cannot be read exports nothing. The asker's arena
 * remembers a lack of memory.
 */
bool object_exports(struct object *object, const char *name, struct arena *asker);

/* The index of the first import after `index`, or 0. The hash table must have been read. */
uint32_t next_import(const struct object *object, uint32_t index);
bool object_imports(const struct object *object, const char *name);

/* The first symbol that asks for a version. NULL if there is none, or the table is damaged. */
const char *first_user_of_version(struct object *object, const struct version *version);

/* The function by which the object can load a library at run time, or NULL. */
const char *object_opens_with(const struct object *object);

#endif
