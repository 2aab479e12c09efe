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

/* The first value for a key stays. The functions that add give whether the key was new. */
void *map_get_bytes(const struct map *map, const void *key, size_t size);
bool map_add_bytes(struct arena *arena, struct map *map, const void *key, size_t size,
                   const void *value);

void *map_get(const struct map *map, const char *key);
bool map_add(struct arena *arena, struct map *map, const char *key, const void *value);

/* The key's value, which on first use is a zeroed record of this type. NULL if there is no memory.
 */
#define map_record(arena, map, key, size, type) \
    ((type *)map_record_of_size(arena, map, key, size, sizeof(type)))
void *map_record_of_size(struct arena *arena, struct map *map, const void *key, size_t size,
                         size_t record_size);

#endif
