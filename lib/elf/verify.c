/*
 * Proving that a lookup reaches every export. Walking a chain for each symbol would take
 * quadratic time in a bad table, so one pass notes which chain holds each symbol.
 */
#include <stdlib.h>

#include "elf/hash.h"

struct verification {
    struct object *object;
    struct symbols symbols;
    struct hash_table table;
    uint32_t *chain_of; /* by symbol: its bucket plus one */
    eltool_hash_fault_visitor *visit;
    void *data;
};

static void report(const struct verification *check, const char *symbol, const char *message)
{
    struct eltool_hash_fault fault = {check->table.gnu ? "DT_GNU_HASH" : "DT_HASH", symbol,
                                      message};
    check->visit(&fault, check->data);
}

/* Fails if two chains share a symbol. */
static bool note_chains(struct verification *check)
{
    const struct hash_table *table = &check->table;
    for (uint32_t bucket = 0; bucket < table->bucket_count; bucket++) {
        uint32_t symbol = hash_bucket(table, bucket);
        for (; symbol && !check->chain_of[symbol]; symbol = hash_next(table, symbol))
            check->chain_of[symbol] = bucket + 1;
        if (symbol)
            return false;
    }
    return true;
}

static const char *why_unreachable(const struct verification *check, uint32_t symbol, uint32_t hash)
{
    const struct hash_table *table = &check->table;
    if (!table->bucket_count || !hash_bounded(table, symbol))
        return "no chain holds it";
    if (table->gnu && !bloom_admits(table, hash))
        return "the Bloom filter rejects it";
    if (check->chain_of[symbol] != hash % table->bucket_count + 1)
        return "it is not in the chain of its bucket";
    return hash_may_match(table, symbol, hash) ? NULL : "its chain holds another hash for it";
}

static bool verify_exports(struct verification *check, struct eltool_error *error)
{
    struct name_budget budget = name_budget_of(check->object);
    for (uint32_t i = 1; i < check->symbols.count; i++) {
        prefetch_after(&check->symbols, i);
        if (!symbol_is_export(&check->symbols.entries[i]))
            continue;
        if (!symbol_is_sound(&check->symbols, i, error))
            return false;
        const char *name = symbol_name(&check->symbols, i);
        size_t length;
        uint32_t hash = gnu_hash(name, &length);
        if (!spend_on_name(&budget, length, error))
            return false;
        const char *reason = why_unreachable(check, i, check->table.gnu ? hash : sysv_hash(name));
        if (reason)
            report(check, name, reason);
    }
    return true;
}

static bool verify_table(struct verification *check, bool gnu, struct eltool_error *error)
{
    struct eltool_error damage;
    const char *fault = NULL;
    if (!read_hash_table(check->object, gnu, &check->table, &damage))
        fault = damage.message;
    else if (!hash_chains_end(&check->table))
        fault = "a chain loops or leaves the table";
    else if (check->table.symbol_count > check->symbols.count)
        fault = "it covers more symbols than there are";
    if (fault) {
        report(check, NULL, fault);
        return true;
    }
    check->chain_of = calloc(check->symbols.count + 1, sizeof *check->chain_of);
    if (!check->chain_of)
        return fail_memory(error, check->object->path);
    bool done = true;
    if (note_chains(check))
        done = verify_exports(check, error);
    else
        report(check, NULL, "a chain does not end, but runs into another");
    free(check->chain_of);
    return done;
}

bool verify_hash_tables(struct object *object, eltool_hash_fault_visitor *visit, void *data,
                        struct eltool_error *error)
{
    struct verification check = {.object = object, .visit = visit, .data = data};
    bool sysv = dynamic_entry(object, DT_HASH), gnu = dynamic_entry(object, DT_GNU_HASH);
    return object_all_symbols(object, &check.symbols, error) &&
           ((sysv && !gnu) || verify_table(&check, true, error)) &&
           (!sysv || verify_table(&check, false, error));
}
