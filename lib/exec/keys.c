/*
 * Many libraries never delete their keys, which would use them up, and leave destructors to be
 * called where nothing is mapped.
 */
#include "exec/keys.h"

#include <limits.h>

static atomic_uintptr_t destructors[PTHREAD_KEYS_MAX];
static atomic_bool in_use;

int create_key(pthread_key_t *key, void (*destructor)(void *))
{
    int failure = pthread_key_create(key, destructor);
    if (!failure && *key < PTHREAD_KEYS_MAX) {
        destructors[*key] = (uintptr_t)destructor;
        in_use = true;
    }
    return failure;
}

int delete_key(pthread_key_t key)
{
    if (key < PTHREAD_KEYS_MAX)
        destructors[key] = 0;
    return pthread_key_delete(key);
}

void delete_keys_of(const struct eltool_copy *copy)
{
    for (pthread_key_t key = 0; in_use && key < PTHREAD_KEYS_MAX; key++)
        if (within(destructors[key], (uintptr_t)copy->start, copy->size))
            delete_key(key);
}
