/* Symbols: what each object refers to, and which definition each reference reaches. */
#ifndef LOADER_LOOKUP_H
#define LOADER_LOOKUP_H

#include "loader/rules.h"

/* In chain entries and compared words. Real programs stay below a hundredth of this. */
#define MOST_LOOKUP_WORK UINT64_C(400000000)

enum reference_use {
    USE_AT_ONCE = 1, /* by more than a PLT slot, so that even lazy binding needs it */
    USE_STATIC_TLS = 2,
    USE_TLS_DESCRIPTOR = 4,
};

/* One distinct lookup that an object's relocations ask for, in the order they first do. */
struct reference {
    uint32_t symbol, hash, length;
    uint32_t next; /* the reference to the same symbol in another class, plus one */
    unsigned char class, uses;
};

struct references {
    LIST(struct reference) list;
    uint32_t *first; /* by symbol: its first reference, plus one */
    bool has_irelative;
};

/* references.c. They depend on the file alone, and so are kept with it. */
const struct references *binary_references(struct binary *binary, struct eltool_error *error);
const struct reference *find_reference(const struct references *references, uint32_t symbol,
                                       enum lookup_class class);

/* lookup.c */
struct query query_for(const char *name, const struct version *version, enum lookup_class class);
/* What dlsym asks, or with a version dlvsym. The query points to *exact. */
struct query dlsym_query(const char *name, const char *version, struct version *exact);
bool read_provider(struct eltool_process *process, struct object *object,
                   struct provider *provider);
/* Makes the scope ready for lookups. */
bool open_scope(struct eltool_process *process);
/* The index of the definition, or 0. */
uint32_t find_in_provider(struct eltool_process *process, const struct provider *provider,
                          struct query *query);
/* The first definition in the scope that `user` sees. */
struct definition find_in_scope(struct eltool_process *process, const struct module *user,
                                struct query *query);

/* bind.c */
bool binds_without_lookup(const struct eltool_process *process, const struct symbols *symbols,
                          uint32_t symbol);
/* Where a reference binds, apart from STB_GNU_UNIQUE, which depends on who asked earlier. */
struct definition resolve(struct eltool_process *process, struct module *user,
                          const struct reference *reference);

/* For a pass over the references that reads their names. */
__attribute__((always_inline)) static inline void
prefetch_references(const struct symbols *symbols, const struct references *references,
                    const struct reference *at)
{
    if ((size_t)(at - references->list.items) + SYMBOL_LEAD >= references->list.count)
        return;
    prefetch_symbol(symbols, at[SYMBOL_LEAD].symbol);
    prefetch_name(symbols, at[NAME_LEAD].symbol);
}

static inline const Elf64_Sym *symbol_of(struct definition definition)
{
    return &definition.module->object->symbols->entries[definition.index];
}

static inline bool is_weak(const Elf64_Sym *symbol)
{
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
}

#endif
