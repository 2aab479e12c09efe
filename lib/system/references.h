/* An object's relocations, reduced to the lookups that they need. */
#ifndef SYSTEM_REFERENCES_H
#define SYSTEM_REFERENCES_H

#include "elf/symbols.h"
#include "system/binary.h"

enum reference_use {
    USE_AT_ONCE = 1, /* by more than a PLT slot, so that even lazy binding needs it */
    USE_STATIC_TLS = 2,
    USE_TLS_DESCRIPTOR = 4,
    USE_TLS_MODULE = 8,
};

/* One distinct lookup that an object's relocations ask for, in the order they first do. */
struct reference {
    const char *name; /* kept with its length, since the symbol may come to name another */
    uint32_t symbol, hash;
    uint32_t length;
    uint32_t next; /* the reference to the same symbol in another class, plus one */
    unsigned char class, uses;
};

struct references {
    LIST(struct reference) list;
    uint32_t *first;       /* by symbol: its first reference, plus one */
    LIST(uint32_t) of_tls; /* the indexes in the list of the references to TLS */
    bool has_irelative, has_slot_addend;
};

const struct references *binary_references(struct binary *binary, struct eltool_error *error);
const struct reference *find_reference(const struct references *references, uint32_t symbol,
                                       enum lookup_class class);
/* What a relocation of that class would ask for. */
struct reference reference_to(const struct symbols *symbols, uint32_t symbol,
                              enum lookup_class class);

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

#endif
