#include "base/map.h"

#include "base/span.h"

struct map_key {
    const void *bytes;
    uint32_t size, hash;
};

struct map_slot {
    struct map_key key;
    const void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 29;
}

/* Seeded by a randomised address, so that a file cannot be made of names that collide. */
static inline uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    static const char seed;
    uint64_t hash = (uintptr_t)&seed + size, last = 0;
    for (size_t at = 0; at + sizeof last < size; at += sizeof last)
        hash = mix(hash, load64(bytes + at, false));
    if (size >= sizeof last)
        last = load64(bytes + size - sizeof last, false);
    else
        while (size--)
            last = last << 8 | *bytes++;
    return (uint32_t)mix(hash, last);
}

static inline struct map_key key_of_bytes(const void *bytes, size_t size)
{
    return (struct map_key){bytes, (uint32_t)size, hash_bytes(bytes, size)};
}

static inline struct map_slot *find_slot(const struct map *map, struct map_key key)
{
    for (size_t i = key.hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key.bytes ||
            (slot->key.hash == key.hash && slot->key.size == key.size &&
             (slot->key.bytes == key.bytes || !memcmp(slot->key.bytes, key.bytes, key.size))))
            return slot;
    }
}

static bool grow(struct arena *arena, struct map *map)
{
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 32};
    larger.slots = arena_new(arena, struct map_slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_slot *slot = &map->slots[i];
        if (slot->key.bytes)
            *find_slot(&larger, slot->key) = *slot;
    }
    arena_discard(arena, map->slots, map->capacity * sizeof *map->slots);
    *map = larger;
    return true;
}

bool map_add_bytes(struct arena *arena, struct map *map, const void *bytes, size_t size,
                   const void *value)
{
    struct map_key key = key_of_bytes(bytes, size);
    if (map->count >= map->capacity / 4 * 3 && !grow(arena, map))
        return false;
    struct map_slot *slot = find_slot(map, key);
    if (slot->key.bytes)
        return false;
    *slot = (struct map_slot){key, value};
    map->count++;
    return true;
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
    return map->count ? (void *)find_slot(map, key_of_bytes(key, size))->value : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    return map_get_bytes(map, key, strlen(key));
}

bool map_add(struct arena *arena, struct map *map, const char *key, const void *value)
{
    return map_add_bytes(arena, map, key, strlen(key), value);
}

void *map_record_of_size(struct arena *arena, struct map *map, const void *key, size_t size,
                         size_t record_size)
{
    void *record = map_get_bytes(map, key, size);
    if (!record && (record = arena_alloc(arena, 1, record_size)))
        map_add_bytes(arena, map, key, size, record);
    return record;
}
