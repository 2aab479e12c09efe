/* A file's hash table for people: its statistics, and one lookup step by step. */
#include "elf/hash.h"

#include <sys/param.h>

#include "file/file.h"

static bool has_hash_table(const struct object *object, struct eltool_error *error)
{
    if (!object_is_loadable(object, error))
        return false;
    return dynamic_entry(object, DT_GNU_HASH) || dynamic_entry(object, DT_HASH) ||
           fail(error, ELTOOL_NOT_FOUND, object->path, "has no symbol hash table%s",
                object->dynamic.present ? "" : ": it is linked statically");
}

static const struct hash_table *table_of(struct object *object, struct eltool_error *error)
{
    return has_hash_table(object, error) ? object_hash_table(object, error) : NULL;
}

/* An absent name passes if both its bits happen to be set in its word. */
static void measure_bloom(const struct hash_table *table, struct eltool_hash_table *record)
{
    record->bloom_words = table->bloom_words;
    record->bloom_word_bits = 8 * (uint64_t)table->word;
    record->bloom_shift = table->bloom_shift;
    record->false_positive_rate = 0;
    for (uint32_t i = 0; table->bloom && i < table->bloom_words; i++) {
        unsigned set = (unsigned)__builtin_popcountll(bloom_word(table, i));
        double fill = (double)set / (double)record->bloom_word_bits;
        record->bloom_bits_set += set;
        record->false_positive_rate += fill * fill / table->bloom_words;
    }
}

static bool measure_chains(struct object *object, const struct hash_table *table,
                           struct eltool_hash_table *record, struct eltool_error *error)
{
    uint64_t *histogram = arena_new(&object->arena, uint64_t, (size_t)table->symbol_count + 1);
    double probes = 0;
    if (!histogram)
        return fail_memory(error, object->path);
    for (uint32_t bucket = 0; bucket < table->bucket_count; bucket++) {
        uint64_t length = 0;
        for (uint32_t symbol = hash_bucket(table, bucket); symbol;
             symbol = hash_next(table, symbol)) {
            probes += (double)++length;
            if (++record->symbols > table->symbol_count)
                return malformed(error, object, "the chains of its hash table run into each other");
        }
        histogram[length]++;
        record->longest_chain = MAX(record->longest_chain, length);
    }
    record->histogram = histogram;
    if (record->symbols) {
        record->probes_per_hit = probes / (double)record->symbols;
        record->probes_per_miss =
            record->false_positive_rate * (double)record->symbols / table->bucket_count;
    }
    return true;
}

const struct eltool_hash_table *eltool_file_hash_table(struct eltool_file *file,
                                                       struct eltool_error *error)
{
    struct object *object = file->object;
    const struct hash_table *table = table_of(object, error);
    struct eltool_hash_table *record = arena_new(&object->arena, struct eltool_hash_table, 1);
    if (!table || !arena_held(&object->arena, object->path, error))
        return NULL;
    *record = (struct eltool_hash_table){.gnu = table->gnu,
                                         .buckets = table->bucket_count,
                                         .first_symbol = table->first_symbol,
                                         .false_positive_rate = 1};
    if (table->gnu)
        measure_bloom(table, record);
    return file_answered(file, measure_chains(object, table, record, error), error) ? record : NULL;
}

static bool walk_chain(struct object *object, const char *name, struct eltool_hash_lookup *lookup,
                       struct eltool_error *error)
{
    const struct hash_table *table = object->hash;
    const struct symbols *symbols = object->symbols;
    const struct eltool_hash_probe **last = &lookup->probes;
    struct name_budget budget = name_budget_of(object);
    lookup->result = ELTOOL_HASH_EMPTY_BUCKET;
    for (uint32_t index = hash_bucket(table, (uint32_t)lookup->bucket); index;
         index = hash_next(table, index)) {
        if (lookup->probe_count == table->symbol_count)
            return malformed(error, object, "a chain of its hash table has no end");
        struct eltool_hash_probe *probe = arena_new(&object->arena, struct eltool_hash_probe, 1);
        if (!arena_held(&object->arena, object->path, error) ||
            !symbol_is_sound(symbols, index, error) ||
            !spend_on_name(&budget, strlen(symbol_name(symbols, index)), error))
            return false;
        *probe = (struct eltool_hash_probe){
            .name = symbol_name(symbols, index),
            .version = symbol_version_name(symbols, index),
            .index = index,
            .stored_hash = table->gnu ? hash_chain_word(table, index) : 0,
            .same_hash = hash_may_match(table, index, lookup->hash),
            .same_name = same_text(symbol_name(symbols, index), name),
            .defined = symbols->entries[index].st_shndx != SHN_UNDEF,
        };
        *last = probe;
        last = &probe->next;
        lookup->probe_count++;
        lookup->result = ELTOOL_HASH_CHAIN_MISS;
        if (probe->same_hash && probe->same_name && probe->defined) {
            lookup->result = ELTOOL_HASH_FOUND;
            lookup->index = index;
            break;
        }
    }
    return true;
}

const struct eltool_hash_lookup *eltool_file_hash_lookup(struct eltool_file *file, const char *name,
                                                         struct eltool_error *error)
{
    struct object *object = file->object;
    const struct hash_table *table = table_of(object, error);
    struct eltool_hash_lookup *lookup = arena_new(&object->arena, struct eltool_hash_lookup, 1);
    size_t length;
    if (!table || !arena_held(&object->arena, object->path, error))
        return NULL;
    lookup->gnu = table->gnu;
    lookup->hash = table->gnu ? gnu_hash(name, &length) : sysv_hash(name);
    lookup->result = ELTOOL_HASH_EMPTY_BUCKET;
    if (!table->bucket_count)
        return lookup;
    lookup->bucket = lookup->hash % table->bucket_count;
    if (table->gnu) {
        lookup->bloom_index = bloom_index(table, lookup->hash);
        lookup->bloom_word = bloom_word(table, bloom_index(table, lookup->hash));
        lookup->bloom_bits[0] = bloom_bit(table, lookup->hash, false);
        lookup->bloom_bits[1] = bloom_bit(table, lookup->hash, true);
        lookup->result = ELTOOL_HASH_BLOOM_MISS;
        if (!bloom_admits(table, lookup->hash))
            return lookup;
    }
    return file_answered(file, walk_chain(object, name, lookup, error), error) ? lookup : NULL;
}

bool eltool_file_hash_verify(struct eltool_file *file, eltool_hash_fault_visitor *visit, void *data,
                             struct eltool_error *error)
{
    return has_hash_table(file->object, error) &&
           file_answered(file, verify_hash_tables(file->object, visit, data, error), error);
}
