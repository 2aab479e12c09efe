#include "base/map.h"

#include "base/span.h"

struct map_slot {
    const void *key, *value;
    uint32_t size, hash;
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

static inline struct map_slot *find_slot(const struct map *map, const void *key, size_t size,
                                         uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size &&
                           (slot->key == key || !memcmp(slot->key, key, size))))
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
        if (slot->key)
            *find_slot(&larger, slot->key, slot->size, slot->hash) = *slot;
    }
    *map = larger;
    return true;
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
    return map->count ? (void *)find_slot(map, key, size, hash_bytes(key, size))->value : NULL;
}

bool map_add_bytes(struct arena *arena, struct map *map, const void *key, size_t size,
                   const void *value)
{
    if (map->count >= map->capacity / 4 * 3 && !grow(arena, map))
        return false;
    uint32_t hash = hash_bytes(key, size);
    struct map_slot *slot = find_slot(map, key, size, hash);
    if (slot->key)
        return false;
    *slot = (struct map_slot){key, value, (uint32_t)size, hash};
    map->count++;
    return true;
}

void *map_get(const struct map *map, const char *key)
{
    return map_get_bytes(map, key, strlen(key));
}

bool map_add(struct arena *arena, struct map *map, const char *key, const void *value)
{
    return map_add_bytes(arena, map, key, strlen(key), value);
}
