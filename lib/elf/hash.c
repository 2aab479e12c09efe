#include "elf/hash.h"

#include <endian.h>
#include <sys/param.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    GNU_HEADER_SIZE = 16
};

#define POWER_4 (33U * 33 * 33 * 33)
#define POWER_8 (POWER_4 * POWER_4)

/* What eight bytes add to a GNU hash: pairs are summed side by side, then pairs of pairs. */
static uint32_t sum_of_eight(uint64_t bytes)
{
    uint64_t pairs = (bytes & 0x00ff00ff00ff00ff) * 33 + (bytes >> 8 & 0x00ff00ff00ff00ff);
    uint64_t fours =
        (pairs & 0x0000ffff0000ffff) * (UINT64_C(33) * 33) + (pairs >> 16 & 0x0000ffff0000ffff);
    return (uint32_t)fours * POWER_4 + (uint32_t)(fours >> 32);
}

static uint32_t add_eight(uint32_t hash, const unsigned char *bytes)
{
    return hash * POWER_8 + sum_of_eight(le64toh(load64(bytes, false)));
}

/* `size` is a multiple of sixteen. */
static uint32_t add_sixteens(uint32_t hash, const unsigned char *bytes, size_t size)
{
#ifdef __SSE2__
    /* The same sums in two lanes, for the first and the second eight of each sixteen. */
    __m128i lanes = _mm_set_epi32(0, (int)hash, 0, 0);
    for (size_t at = 0; at < size; at += 16) {
        __m128i block = _mm_loadu_si128((const __m128i_u *)(bytes + at));
        __m128i evens = _mm_and_si128(block, _mm_set1_epi16(0xff));
        __m128i pairs =
            _mm_add_epi16(_mm_mullo_epi16(evens, _mm_set1_epi16(33)), _mm_srli_epi16(block, 8));
        __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 33 * 33));
        __m128i eights =
            _mm_add_epi32(_mm_mul_epu32(fours, _mm_set1_epi32(POWER_4)), _mm_srli_epi64(fours, 32));
        lanes =
            _mm_add_epi32(_mm_mul_epu32(lanes, _mm_set1_epi32((int)(POWER_8 * POWER_8))), eights);
    }
    return (uint32_t)_mm_cvtsi128_si32(lanes) * POWER_8 +
           (uint32_t)_mm_cvtsi128_si32(_mm_srli_si128(lanes, 8));
#else
    for (size_t at = 0; at < size; at += 8)
        hash = add_eight(hash, bytes + at);
    return hash;
#endif
}

/* Each byte is added to 33 times the hash so far. The odd bytes go first, behind zeros. */
uint32_t gnu_hash(const char *name, size_t *length)
{
    static const uint32_t powers[] = {
        1,       33,           33 * 33,           33 * 33 * 33,
        POWER_4, POWER_4 * 33, POWER_4 * 33 * 33, POWER_4 * 33 * 33 * 33};
    const unsigned char *bytes = (const unsigned char *)name;
    size_t size = *length = strlen(name), odd = size % 8;
    uint32_t hash = 5381;
    if (size < 8) {
        while (size--)
            hash = hash * 33 + *bytes++;
        return hash;
    }
    hash = hash * powers[odd] + sum_of_eight(le64toh(load64(bytes, false)) << 8 << (56 - 8 * odd));
    /* Worked out either way, since a branch on the length would be mispredicted. */
    uint32_t with_eight = add_eight(hash, bytes + odd), wanted = 0 - (uint32_t)(size / 8 % 2);
    hash ^= (hash ^ with_eight) & wanted;
    return add_sixteens(hash, bytes + size % 16, size - size % 16);
}

uint32_t sysv_hash(const char *name)
{
    return (uint32_t)elf_hash(name);
}

/* The table does not say how long it is: it ends where the chain that starts last does. */
static bool measure_gnu_chains(const struct object *object, struct hash_table *table, size_t room,
                               struct eltool_error *error)
{
    uint32_t last = 0, lowest_less_one = UINT32_MAX;
    for (size_t i = 0; i < table->bucket_count; i++) {
        uint32_t first = load32(table->buckets + 4 * i, table->swapped);
        last = MAX(last, first);
        lowest_less_one = MIN(lowest_less_one, first - 1);
    }
    if (!last)
        return true;
    if (lowest_less_one + 1 < table->first_symbol)
        return malformed(error, object, "a bucket of DT_GNU_HASH points before the first chain");
    for (; last - table->first_symbol < room / 4 && last < INT32_MAX; last++) {
        if (hash_chain_word(table, last) & 1) {
            table->symbol_count = last + 1;
            return true;
        }
    }
    return malformed(error, object, "a chain of DT_GNU_HASH has no end");
}

static bool read_gnu_table(const struct object *object, struct span bytes, struct hash_table *table,
                           struct eltool_error *error)
{
    if (bytes.size < GNU_HEADER_SIZE)
        return malformed(error, object, "DT_GNU_HASH lies outside the loaded part of the file");
    table->bucket_count = load32(bytes.data, object->swapped);
    table->first_symbol = load32(bytes.data + 4, object->swapped);
    table->bloom_words = load32(bytes.data + 8, object->swapped);
    table->bloom_shift = load32(bytes.data + 12, object->swapped);
    if (!table->bucket_count)
        return true;
    if (!is_power_of_two(table->bloom_words) || table->bloom_shift >= 32)
        return malformed(error, object, "the Bloom filter of DT_GNU_HASH has an impossible shape");
    uint64_t buckets = GNU_HEADER_SIZE + (uint64_t)table->bloom_words * object->word;
    uint64_t chains = buckets + (uint64_t)table->bucket_count * 4;
    if (chains > bytes.size)
        return malformed(error, object, "DT_GNU_HASH is larger than its segment");
    table->bloom = bytes.data + GNU_HEADER_SIZE;
    table->native_bloom = table->word == 8 && !table->swapped;
    table->buckets = bytes.data + buckets;
    table->chains = bytes.data + chains;
    /* An earlier measure must still fit, for a mapped file can change. */
    uint32_t measured = object->gnu_symbol_count;
    size_t room = bytes.size - chains;
    if (measured <= table->first_symbol || measured - table->first_symbol > room / 4)
        return measure_gnu_chains(object, table, room, error);
    table->symbol_count = measured;
    return true;
}

static bool read_sysv_table(const struct object *object, struct span bytes,
                            struct hash_table *table, struct eltool_error *error)
{
    if (object->header.e_machine == EM_S390 || object->header.e_machine == EM_ALPHA)
        table->entry_size = table->word;
    uint64_t room = MIN(bytes.size / table->entry_size, INT32_MAX);
    if (room < 2)
        return malformed(error, object, "DT_HASH lies outside the loaded part of the file");
    uint64_t buckets = hash_entry(table, bytes.data, 0), chains = hash_entry(table, bytes.data, 1);
    if (!fits(buckets, chains, room - 2))
        return malformed(error, object, "DT_HASH is larger than its segment");
    table->bucket_count = (uint32_t)buckets;
    table->symbol_count = (uint32_t)chains;
    table->buckets = bytes.data + 2 * (size_t)table->entry_size;
    table->chains = table->buckets + buckets * table->entry_size;
    return true;
}

bool read_hash_table(const struct object *object, bool gnu, struct hash_table *table,
                     struct eltool_error *error)
{
    const Elf64_Dyn *entry = dynamic_entry(object, gnu ? DT_GNU_HASH : DT_HASH);
    *table = (struct hash_table){.word = (unsigned char)object->word,
                                 .entry_size = 4,
                                 .gnu = gnu,
                                 .swapped = object->swapped};
    if (!entry)
        return true;
    struct span bytes = object_bytes_at(object, entry->d_un.d_ptr);
    return (gnu ? read_gnu_table : read_sysv_table)(object, bytes, table, error);
}

/* Sound chains of DT_HASH hold each symbol at most once between them. */
bool hash_chains_end(const struct hash_table *table)
{
    uint64_t steps = 0;
    for (uint32_t bucket = 0; !table->gnu && bucket < table->bucket_count; bucket++)
        for (uint64_t symbol = hash_entry(table, table->buckets, bucket); symbol;
             symbol = hash_entry(table, table->chains, symbol))
            if (symbol >= table->symbol_count || ++steps > table->symbol_count)
                return false;
    return true;
}

uint64_t hashed_symbol_count(struct object *object)
{
    struct eltool_error ignored;
    struct hash_table table;
    uint64_t count = read_hash_table(object, false, &table, &ignored) ? table.symbol_count : 0;
    if (read_hash_table(object, true, &table, &ignored))
        object->gnu_symbol_count = table.symbol_count;
    return MAX(count, object->gnu_symbol_count);
}
