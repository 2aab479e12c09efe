/*
 * A hash map from bytes to pointers, in an arena. Keys are not copied. A copy of the struct is
 * valid only until the map grows.
 */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* A key that is used often, hashed once. */
struct map_key {
    const void *bytes;
    uint32_t size, hash;
};

struct map_key map_key_of(const char *text);
void *map_find(const struct map *map, struct map_key key);
/* The first value for a key stays. Returns whether the key was new. */
bool map_put(struct arena *arena, struct map *map, struct map_key key, const void *value);

void *map_get_bytes(const struct map *map, const void *key, size_t size);
bool map_add_bytes(struct arena *arena, struct map *map, const void *key, size_t size,
                   const void *value);

void *map_get(const struct map *map, const char *key);
bool map_add(struct arena *arena, struct map *map, const char *key, const void *value);

#endif
