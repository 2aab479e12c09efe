/* A hash map from bytes to pointers, in an arena. It keeps the keys that it is given. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

void *map_get_bytes(const struct map *map, const void *key, size_t size);
/* The first value for a key stays. Returns whether the key was new. */
bool map_add_bytes(struct arena *arena, struct map *map, const void *key, size_t size,
                   const void *value);

void *map_get(const struct map *map, const char *key);
bool map_add(struct arena *arena, struct map *map, const char *key, const void *value);

#endif
