/* Symbol tables, dynamic and static. */
#ifndef ELF_SYMBOLS_H
#define ELF_SYMBOLS_H

#include <inttypes.h>

#include "elf/object.h"

struct symbols {
    const struct object *object;
    const Elf64_Sym *entries;
    size_t count;
    struct span strings;
    const unsigned char *version_indexes; /* DT_VERSYM, if the object has versions */
    const struct version **versions;      /* by index */
    size_t version_count;
    struct span section_indexes; /* SHT_SYMTAB_SHNDX */
};

/* The dynamic symbols that a loader can reach. */
const struct symbols *object_symbols(struct object *object, struct eltool_error *error);
/* The table that a loader uses. Its chains end and stay within object_symbols. */
const struct hash_table *object_hash_table(struct object *object, struct eltool_error *error);
/* The dynamic symbols and any that a damaged hash table hides, if the section headers show them. */
bool object_all_symbols(struct object *object, struct symbols *symbols, struct eltool_error *error);
bool section_symbols(struct object *object, const struct section *section, struct symbols *symbols,
                     struct eltool_error *error);

static inline bool symbol_has_name(const struct symbols *symbols, size_t index)
{
    return symbols->entries[index].st_name < symbols->strings.size;
}

/* Empty if the name lies outside the string table, which can happen even after a check. */
static inline const char *symbol_name(const struct symbols *symbols, size_t index)
{
    const char *name = span_string(symbols->strings, symbols->entries[index].st_name);
    return name ? name : "";
}

/*
 * Symbols lie in another order than their relocations, and names than their symbols, so a pass over
 * one table asks for the parts of the next some entries early. Any index will do. Unless these
 * functions are inlined at once, gcc drops them for having no effect.
 */
enum {
    NAME_LEAD = 8,
    SYMBOL_LEAD = 24,
    STREAM_LEAD = 96,
    CACHE_LINE = 64
};

__attribute__((always_inline)) static inline void prefetch_symbol(const struct symbols *symbols,
                                                                  size_t index)
{
    __builtin_prefetch((const char *)((uintptr_t)symbols->entries + index * sizeof(Elf64_Sym)));
}

__attribute__((always_inline)) static inline void prefetch_name(const struct symbols *symbols,
                                                                size_t index)
{
    const char *name = index < symbols->count ? symbol_name(symbols, index) : NULL;
    for (uintptr_t line = 0; line < 3; line++)
        __builtin_prefetch((const char *)((uintptr_t)name + line * CACHE_LINE));
}

/* For a pass over the symbols in their own order. */
__attribute__((always_inline)) static inline void prefetch_after(const struct symbols *symbols,
                                                                 size_t index)
{
    prefetch_symbol(symbols, index + STREAM_LEAD);
    prefetch_name(symbols, index + NAME_LEAD);
}

/* Checks an index that the file gave, and the name of its symbol. */
static inline bool symbol_is_sound(const struct symbols *symbols, uint64_t index,
                                   struct eltool_error *error)
{
    if (index >= symbols->count)
        return malformed(error, symbols->object, "symbol %" PRIu64 " is named, but there are %zu",
                         index, symbols->count);
    return symbol_has_name(symbols, index) ||
           malformed(error, symbols->object,
                     "the name of symbol %" PRIu64 " lies outside the string table", index);
}

/*
 * Any number of entries can name one long string, so that a small file holds terabytes of names.
 * A pass over a table may read a multiple of the file's size in names, and no more.
 */
struct name_budget {
    const struct object *object;
    uint64_t left;
};

static inline struct name_budget name_budget_of(const struct object *object)
{
    return (struct name_budget){object, (64 << 20) + 32 * object->size};
}

static inline bool spend_on_name(struct name_budget *budget, size_t length,
                                 struct eltool_error *error)
{
    return !__builtin_sub_overflow(budget->left, length, &budget->left) ||
           fail(error, ELTOOL_LIMIT, budget->object->path,
                "its names add up to more than 32 times its size, which no linker writes");
}

/* Without a long string in the table no name can cost much, and a listing need not measure each. */
bool has_long_names(struct span strings);

/* With VERSION_HIDDEN. */
static inline unsigned symbol_version_index(const struct symbols *symbols, size_t index)
{
    return symbols->version_indexes
               ? load16(symbols->version_indexes + 2 * index, symbols->object->swapped)
               : VER_NDX_GLOBAL;
}

static inline const struct version *symbol_version(const struct symbols *symbols, size_t index)
{
    unsigned number = symbol_version_index(symbols, index) & VERSION_INDEX;
    return number < symbols->version_count ? symbols->versions[number] : NULL;
}

static inline const char *symbol_version_name(const struct symbols *symbols, size_t index)
{
    const struct version *version = symbol_version(symbols, index);
    return version ? version->name : NULL;
}

static inline bool symbol_is_hidden(const Elf64_Sym *symbol)
{
    unsigned visibility = ELF64_ST_VISIBILITY(symbol->st_other);
    return visibility == STV_HIDDEN || visibility == STV_INTERNAL;
}

static inline bool symbol_is_export(const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           !symbol_is_hidden(symbol);
}

/* NULL if the symbol is no export, or its name is damaged. */
static inline const char *export_name(const struct symbols *symbols, size_t index)
{
    if (!symbol_is_export(&symbols->entries[index]) || !symbol_has_name(symbols, index))
        return NULL;
    return symbol_name(symbols, index);
}

static inline bool symbol_is_function(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
           ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* The absolute symbol that a linker defines for each version, under its name. */
bool symbol_is_version_marker(const struct symbols *symbols, size_t index);

/* Symbols that a linker defines in every file. */
bool is_linker_symbol(const char *name);

/* describe.c */
void describe_symbol(const struct symbols *symbols, size_t index, struct eltool_symbol *record);

/* functions.c. The functions of both tables, by address. */
struct function {
    uint64_t address, size;
    const char *name;
    unsigned rank; /* the name to show for an address has the lowest */
};

struct functions {
    LIST(struct function) sorted;
};

const struct functions *object_functions(struct object *object, struct eltool_error *error);
const struct function *function_holding(const struct functions *functions, uint64_t address);

#endif
