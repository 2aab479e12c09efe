/*
 * DT_GNU_HASH and DT_HASH behind one walk: hash_bucket gives the first symbol of a chain, and
 * hash_next the following symbol, until either gives 0.
 */
#ifndef ELF_HASH_H
#define ELF_HASH_H

#include "elf/symbols.h"

struct hash_table {
    const unsigned char *bloom, *buckets, *chains;
    uint32_t bucket_count; /* 0 if the object has no such table */
    uint32_t bloom_words, bloom_shift;
    uint32_t first_symbol, symbol_count; /* the chains cover the symbols in this range */
    unsigned char word, entry_size;
    bool gnu, swapped;
    bool native_bloom; /* 64-bit words in this machine's order, which have a fast path */
};

uint32_t gnu_hash(const char *name, size_t *length);
uint32_t sysv_hash(const char *name);

/* Checks that the table's parts lie in the file, but not that its chains end. */
bool read_hash_table(const struct object *object, bool gnu, struct hash_table *table,
                     struct eltool_error *error);
bool hash_chains_end(const struct hash_table *table);
/* The size of the dynamic symbol table, or 0 if no hash table shows it. */
uint64_t hashed_symbol_count(struct object *object);

static inline uint32_t bloom_index(const struct hash_table *table, uint32_t hash)
{
    return hash >> (table->word == 8 ? 6 : 5) & (table->bloom_words - 1);
}

static inline uint64_t bloom_word(const struct hash_table *table, uint32_t index)
{
    return load_sized(table->bloom + (size_t)index * table->word, table->word, table->swapped);
}

static inline unsigned bloom_bit(const struct hash_table *table, uint32_t hash, bool second)
{
    return (second ? hash >> table->bloom_shift : hash) & (8U * table->word - 1);
}

static inline bool bloom_admits(const struct hash_table *table, uint32_t hash)
{
    if (__builtin_expect(table->native_bloom, true)) {
        uint64_t word =
            load64(table->bloom + 8 * (size_t)(hash / 64 & (table->bloom_words - 1)), false);
        return word >> hash % 64 & word >> (hash >> table->bloom_shift) % 64 & 1;
    }
    uint64_t word = bloom_word(table, bloom_index(table, hash));
    return word >> bloom_bit(table, hash, false) & word >> bloom_bit(table, hash, true) & 1;
}

/* False only if the table has no name with that GNU hash. */
static inline bool may_define(const struct hash_table *table, uint32_t hash)
{
    return table->bloom ? bloom_admits(table, hash) : table->bucket_count != 0;
}

static inline uint64_t hash_entry(const struct hash_table *table, const unsigned char *entries,
                                  size_t index)
{
    return load_sized(entries + index * table->entry_size, table->entry_size, table->swapped);
}

/* Bounded here too, for a mapped file can change after it was checked. */
static inline uint32_t hash_bounded(const struct hash_table *table, uint64_t symbol)
{
    return symbol >= table->first_symbol && symbol < table->symbol_count ? (uint32_t)symbol : 0;
}

static inline uint32_t hash_bucket(const struct hash_table *table, uint32_t bucket)
{
    return hash_bounded(table, hash_entry(table, table->buckets, bucket));
}

/* In DT_GNU_HASH, a symbol's hash with the lowest bit marking the end of its chain. */
static inline uint32_t hash_chain_word(const struct hash_table *table, uint32_t symbol)
{
    return (uint32_t)hash_entry(table, table->chains, symbol - table->first_symbol);
}

static inline uint32_t hash_next(const struct hash_table *table, uint32_t symbol)
{
    uint32_t word = hash_chain_word(table, symbol);
    if (!table->gnu)
        return hash_bounded(table, word);
    return word & 1 ? 0 : hash_bounded(table, symbol + 1);
}

/* May this symbol of the chain have the name whose GNU hash is given? */
static inline bool hash_may_match(const struct hash_table *table, uint32_t symbol, uint32_t hash)
{
    return !table->gnu || (hash_chain_word(table, symbol) ^ hash) >> 1 == 0;
}

/*
 * Where to start a walk: the given symbol, or a later symbol of its chain if the earlier symbols
 * cannot match. Chains are short and of unforeseeable length, so a few words are judged without a
 * branch for each.
 */
static inline uint32_t hash_skip_ahead(const struct hash_table *table, uint32_t symbol,
                                       uint32_t hash)
{
    enum {
        AT_ONCE = 4
    };
    if (!table->gnu || table->swapped || !symbol || table->symbol_count - symbol < AT_ONCE)
        return symbol;
    const unsigned char *words = table->chains + 4 * (size_t)(symbol - table->first_symbol);
    unsigned stops = 1U << (AT_ONCE - 1);
#pragma GCC unroll 4
    for (unsigned i = 0; i < AT_ONCE - 1; i++) {
        uint32_t word = load32(words + 4 * i, false);
        stops |= (((word ^ hash) < 2) | (word & 1)) << i;
    }
    return symbol + (uint32_t)__builtin_ctz(stops);
}

/* verify.c */
bool verify_hash_tables(struct object *object, eltool_hash_fault_visitor *visit, void *data,
                        struct eltool_error *error);

#endif
