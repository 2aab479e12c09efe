#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/span.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* AddressSanitizer sees only whole chunks, unless it is told where each piece ends. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define RED_ZONE 64
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define RED_ZONE 0
#endif

enum {
    ALIGNMENT = 8,
    SMALLEST_CHUNK = 1024,
    LARGEST_CHUNK = 64 * 1024
};

struct chunk {
    struct chunk *next;
    alignas(ALIGNMENT) char bytes[];
};

static char *add_chunk(struct arena *arena, size_t size)
{
    struct chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    return chunk->bytes;
}

/*
 * Chunks grow with the arena. A large piece has one to itself, so that little room is lost. The
 * first piece shares its chunk if it can, since many arenas hold one record and a name.
 */
static char *take(struct arena *arena, size_t size)
{
    if (size > arena->left) {
        size_t chunk_size = MIN(MAX(arena->total / 2, SMALLEST_CHUNK), LARGEST_CHUNK);
        if (size >= (arena->chunks ? chunk_size / 2 : chunk_size))
            return add_chunk(arena, size);
        char *bytes = add_chunk(arena, chunk_size);
        if (!bytes)
            return NULL;
        arena->free = bytes;
        arena->left = chunk_size;
    }
    char *piece = arena->free;
    arena->free += size;
    arena->left -= size;
    return piece;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    bool possible = !__builtin_mul_overflow(count, size, &bytes) && bytes <= SIZE_MAX / 2;
    char *room = possible ? take(arena, RED_ZONE + round_up(MAX(bytes, 1), ALIGNMENT)) : NULL;
    if (!room) {
        arena->exhausted = true;
        return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(room + RED_ZONE, bytes);
    return room + RED_ZONE;
}

void *arena_bootstrap(size_t size)
{
    struct arena arena = {0};
    struct arena *owner = arena_alloc(&arena, 1, size);
    if (owner)
        *owner = arena;
    return owner;
}

void arena_discard(struct arena *arena, const void *piece, size_t size)
{
    /* Only such a piece is sure to have a chunk to itself. */
    if (size <= LARGEST_CHUNK)
        return;
    struct chunk **link = &arena->chunks;
    while (*link && (*link)->bytes + RED_ZONE != piece)
        link = &(*link)->next;
    struct chunk *chunk = *link;
    if (!chunk)
        return;
    *link = chunk->next;
    arena->total -= size;
    free(chunk);
}

void arena_release(struct arena *arena)
{
    struct chunk *chunk = arena->chunks;
    /* Cleared first, for the arena may live in one of its own chunks. */
    *arena = (struct arena){0};
    while (chunk) {
        struct chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

const char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : "";
}

const char *arena_text(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

const char *arena_join(struct arena *arena, const char *first, const char *between,
                       const char *last)
{
    size_t lengths[] = {strlen(first), strlen(between), strlen(last)};
    char *joined = arena_alloc(arena, lengths[0] + lengths[1] + lengths[2] + 1, 1);
    if (!joined)
        return "";
    char *end = mempcpy(joined, first, lengths[0]);
    end = mempcpy(end, between, lengths[1]);
    memcpy(end, last, lengths[2]);
    return joined;
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list values)
{
    char *text;
    int length = vasprintf(&text, format, values);
    if (length < 0) {
        arena->exhausted = true;
        return "";
    }
    const char *copy = arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = arena_vprintf(arena, format, values);
    va_end(values);
    return text;
}

bool list_grow(struct arena *arena, void *items_pointer, size_t *capacity, size_t wanted,
               size_t item_size)
{
    if (wanted <= *capacity)
        return true;
    void *old;
    memcpy(&old, items_pointer, sizeof old);
    void *items = arena_alloc(arena, wanted, item_size);
    if (!items)
        return false;
    if (old)
        memcpy(items, old, *capacity * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = wanted;
    return true;
}
