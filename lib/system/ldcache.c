/*
 * An entry is flags, the offset of a name and the offset of a path; the new format adds a word of
 * capabilities. Entries are sorted by name, descending, with runs of digits compared as numbers.
 */
#include "system/ldcache.h"

static const char old_magic[] = "ld.so-1.7.0", new_magic[] = "glibc-ld.so.cache1.1";

enum {
    OLD_COUNT = 12,
    OLD_HEADER_SIZE = 16,
    OLD_ENTRY_SIZE = 12,
    NEW_COUNT = 20,
    NEW_STRINGS_SIZE = 24,
    NEW_BYTE_ORDER = 28,
    NEW_EXTENSIONS = 32,
    NEW_HEADER_SIZE = 48,
    NEW_ENTRY_SIZE = 24,
    ENTRY_NAME = 4,
    ENTRY_PATH = 8,
    ENTRY_CAPABILITIES = 16,
    EXTENSION_SIZE = 16,
    EXTENSION_HWCAPS = 1,
    ISA_LEVEL_BITS = 0x3ff,
};

#define EXTENSIONS_MAGIC 0xeaa42174U
#define NAMED_CAPABILITY 0x40000000U

static bool has_header(struct span file, const char *magic, size_t size)
{
    return file.size >= size && !memcmp(file.data, magic, strlen(magic));
}

static void read_extensions(struct ldcache *cache, struct span file, uint64_t offset)
{
    if (!offset || !fits(offset, 8, file.size) ||
        load32(file.data + offset, cache->swapped) != EXTENSIONS_MAGIC)
        return;
    uint32_t count = load32(file.data + offset + 4, cache->swapped);
    for (offset += 8; count-- && fits(offset, EXTENSION_SIZE, file.size);
         offset += EXTENSION_SIZE) {
        const unsigned char *extension = file.data + offset;
        if (load32(extension, cache->swapped) == EXTENSION_HWCAPS)
            span_slice(file, load32(extension + 8, cache->swapped),
                       load32(extension + 12, cache->swapped), &cache->hwcaps_names);
    }
    cache->file_strings = span_of_strings(file);
}

static void open_new(struct ldcache *cache, struct span file, struct span part)
{
    enum {
        UNSTATED = 0,
        LITTLE = 2,
        BIG = 3
    };
    bool little = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != cache->swapped;
    unsigned order = part.data[NEW_BYTE_ORDER];
    uint64_t count = load32(part.data + NEW_COUNT, cache->swapped);
    if ((order != UNSTATED && (order & BIG) != (little ? LITTLE : BIG)) ||
        !fits(NEW_HEADER_SIZE, count * NEW_ENTRY_SIZE, part.size))
        return;
    cache->entries = part.data + NEW_HEADER_SIZE;
    cache->count = count;
    cache->entry_size = NEW_ENTRY_SIZE;
    cache->strings = span_of_strings(part);
    read_extensions(cache, file, load32(part.data + NEW_EXTENSIONS, cache->swapped));
}

static void open_old(struct ldcache *cache, struct span file)
{
    uint64_t count = load32(file.data + OLD_COUNT, cache->swapped);
    uint64_t end = OLD_HEADER_SIZE + count * OLD_ENTRY_SIZE, aligned = round_up(end, 8);
    struct span rest;
    if (span_slice(file, aligned, file.size - aligned, &rest) &&
        has_header(rest, new_magic, NEW_HEADER_SIZE)) {
        open_new(cache, file, rest);
    } else if (span_slice(file, end, file.size - end, &rest)) {
        cache->entries = file.data + OLD_HEADER_SIZE;
        cache->count = count;
        cache->entry_size = OLD_ENTRY_SIZE;
        cache->strings = span_of_strings(rest);
    }
}

void ldcache_open(struct ldcache *cache, struct span file, bool swapped)
{
    *cache = (struct ldcache){.swapped = swapped};
    if (has_header(file, new_magic, NEW_HEADER_SIZE))
        open_new(cache, file, file);
    else if (has_header(file, old_magic, OLD_HEADER_SIZE))
        open_old(cache, file);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    while (is_digit(**text))
        number = number * 10 + (uint32_t)(*(*text)++ - '0');
    return number;
}

static int compare_names(const char *a, const char *b)
{
    while (*a == *b && *a > '9')
        a++, b++;
    while (*a) {
        bool a_digit = is_digit(*a), b_digit = is_digit(*b);
        if (a_digit != b_digit)
            return a_digit ? 1 : -1;
        if (a_digit) {
            uint32_t difference = take_number(&a) - take_number(&b);
            if (difference)
                return (int32_t)difference;
        } else if (*a++ != *b++) {
            return a[-1] - b[-1];
        }
    }
    return -*b;
}

static const char *entry_string(const struct ldcache *cache, size_t index, size_t field)
{
    return span_string(cache->strings,
                       load32(cache->entries + index * cache->entry_size + field, cache->swapped));
}

static uint64_t capabilities_of(const struct ldcache *cache, size_t index)
{
    if (cache->entry_size != NEW_ENTRY_SIZE)
        return 0;
    return load64(cache->entries + index * NEW_ENTRY_SIZE + ENTRY_CAPABILITIES, cache->swapped);
}

bool ldcache_has_capabilities(const struct ldcache *cache)
{
    for (size_t i = 0; i < cache->count; i++)
        if (capabilities_of(cache, i))
            return true;
    return false;
}

static size_t first_entry(const struct ldcache *cache, const char *name)
{
    size_t low = 0, high = cache->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const char *key = entry_string(cache, middle, ENTRY_NAME);
        if (!key)
            return cache->count;
        if (compare_names(name, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The place of an entry's glibc-hwcaps folder in the wish, or SIZE_MAX. */
static size_t hwcaps_rank(const struct ldcache *cache, uint64_t capabilities,
                          const struct ldcache_wish *wish)
{
    size_t index = (uint32_t)capabilities;
    if ((capabilities >> 32 & ISA_LEVEL_BITS) > wish->isa_level ||
        index >= cache->hwcaps_names.size / 4)
        return SIZE_MAX;
    const char *name = span_string(cache->file_strings,
                                   load32(cache->hwcaps_names.data + 4 * index, cache->swapped));
    for (size_t rank = 0; rank < wish->hwcaps.count; rank++)
        if (same_text(name, wish->hwcaps.items[rank]))
            return rank;
    return SIZE_MAX;
}

/* A name's glibc-hwcaps entries come first, and the best beats every plain entry. */
const char *ldcache_find(const struct ldcache *cache, const char *name,
                         const struct ldcache_wish *wish)
{
    const char *best = NULL;
    size_t best_rank = SIZE_MAX;
    for (size_t i = first_entry(cache, name); i < cache->count; i++) {
        const unsigned char *entry = cache->entries + i * cache->entry_size;
        const char *key = entry_string(cache, i, ENTRY_NAME),
                   *path = entry_string(cache, i, ENTRY_PATH);
        uint32_t flags = load32(entry, cache->swapped);
        if (!key || compare_names(name, key) != 0)
            break;
        if (!path || !flags || (flags != wish->flags[0] && flags != wish->flags[1]))
            continue;
        uint64_t capabilities = capabilities_of(cache, i);
        if ((capabilities >> 32 & ~(uint64_t)ISA_LEVEL_BITS) == NAMED_CAPABILITY) {
            size_t rank = hwcaps_rank(cache, capabilities, wish);
            best = rank < best_rank ? path : best;
            best_rank = rank < best_rank ? rank : best_rank;
        } else if (best || !(capabilities & ~wish->legacy_bits)) {
            return best ? best : path;
        }
    }
    return best;
}

static int compare_entries(const void *left, const void *right)
{
    const struct ldcache_entry *a = left, *b = right;
    int order = compare_names(b->name, a->name);
    return order ? order : (int)b->flags - (int)a->flags;
}

static void store32(unsigned char *bytes, size_t value, bool swapped)
{
    uint32_t word = swapped ? __builtin_bswap32((uint32_t)value) : (uint32_t)value;
    memcpy(bytes, &word, sizeof word);
}

/* Gives the offset after the string. */
static size_t store_string(unsigned char *file, size_t offset, const char *text)
{
    size_t size = strlen(text) + 1;
    memcpy(file + offset, text, size);
    return offset + size;
}

struct span ldcache_make(struct arena *arena, ldcache_entry_list entries, bool swapped)
{
    size_t strings = NEW_HEADER_SIZE + entries.count * NEW_ENTRY_SIZE, size = strings;
    list_each (entry, entries)
        size += strlen(entry->name) + 1 + strlen(entry->path) + 1;
    unsigned char *file = arena_alloc(arena, size, 1);
    if (!file || !entries.count)
        return (struct span){0};
    store_string(file, 0, new_magic);
    store32(file + NEW_COUNT, entries.count, swapped);
    store32(file + NEW_STRINGS_SIZE, size - strings, swapped);
    list_sort(entries, compare_entries);
    unsigned char *stored = file + NEW_HEADER_SIZE;
    list_each (entry, entries) {
        store32(stored, entry->flags, swapped);
        store32(stored + ENTRY_NAME, strings, swapped);
        strings = store_string(file, strings, entry->name);
        store32(stored + ENTRY_PATH, strings, swapped);
        strings = store_string(file, strings, entry->path);
        stored += NEW_ENTRY_SIZE;
    }
    return (struct span){file, size};
}
