#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/span.h"

enum {
    SMALLEST_CHUNK = 4096,
    LARGEST_CHUNK = 64 * 1024,
    MAPPED_CHUNK = 56 * 1024,
    LARGEST_BORROWED = 4096
};

/* A sanitizer guards only the heap, and follows no pointer that lies in a mapping. */
#ifdef SANITIZED
#define ARENA_MAY_MAP false
#else
#define ARENA_MAY_MAP true
#endif

struct chunk {
    struct chunk *next;
    size_t mapped_size; /* 0 if it is from the heap */
    alignas(ARENA_ALIGNMENT) char bytes[];
};

static char *add_chunk(struct arena *arena, struct chunk *chunk, size_t size)
{
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    return chunk->bytes;
}

static struct chunk *allocated_chunk(size_t size)
{
    return calloc(1, sizeof(struct chunk) + size);
}

/* Asking for all its pages at once costs less than half of a fault for each. */
static struct chunk *mapped_chunk(size_t size)
{
    struct chunk *chunk = mmap(NULL, sizeof *chunk + size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (chunk == MAP_FAILED)
        return NULL;
    chunk->mapped_size = sizeof *chunk + size;
    return chunk;
}

static void *allocate(struct arena *arena, size_t bytes)
{
    size_t size =
        MIN(MAX(round_up(arena->total / 4, ARENA_ALIGNMENT), SMALLEST_CHUNK), LARGEST_CHUNK);
    if (arena->fills_up)
        size = MAPPED_CHUNK - sizeof(struct chunk);
    if (bytes >= size / 2)
        return add_chunk(arena, allocated_chunk(bytes), bytes);
    char *fresh = add_chunk(
        arena, ARENA_MAY_MAP && arena->fills_up ? mapped_chunk(size) : allocated_chunk(size), size);
    if (!fresh)
        return NULL;
    arena->free = fresh;
    arena->left = size;
    return arena_take(arena, bytes);
}

void *arena_alloc_anew(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    void *memory = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= SIZE_MAX / 2) {
        struct arena *owner = arena->lender && bytes <= LARGEST_BORROWED ? arena->lender : arena;
        bytes = round_up(MAX(bytes, 1), ARENA_ALIGNMENT);
        memory = bytes <= owner->left ? arena_take(owner, bytes) : allocate(owner, bytes);
    }
    arena->exhausted |= !memory;
    return memory;
}

static bool is_large(size_t count, size_t size, size_t least, size_t *bytes)
{
    return !__builtin_mul_overflow(count, size, bytes) && *bytes >= least && *bytes <= SIZE_MAX / 2;
}

void *arena_alloc_untouched(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    struct chunk *chunk =
        is_large(count, size, SMALLEST_CHUNK, &bytes) ? malloc(sizeof *chunk + bytes) : NULL;
    if (!chunk)
        return arena_alloc(arena, count, size);
    chunk->mapped_size = 0;
    return add_chunk(arena, chunk, bytes);
}

void *arena_alloc_dense(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    struct chunk *chunk = ARENA_MAY_MAP && is_large(count, size, MAPPED_CHUNK / 2, &bytes)
                              ? mapped_chunk(bytes)
                              : NULL;
    return chunk ? add_chunk(arena, chunk, bytes) : arena_alloc(arena, count, size);
}

void *arena_bootstrap(size_t size, struct arena *lender)
{
    struct arena arena = {.lender = lender};
    struct arena *owner = arena_alloc(&arena, 1, size);
    if (owner)
        *owner = arena;
    return owner;
}

void arena_release(struct arena *arena)
{
    struct chunk *chunk = arena->chunks;
    /* Cleared first, for the arena may live in one of its own chunks. */
    *arena = (struct arena){0};
    while (chunk) {
        struct chunk *next = chunk->next;
        if (chunk->mapped_size)
            munmap(chunk, chunk->mapped_size);
        else
            free(chunk);
        chunk = next;
    }
}

void *arena_bootstrap_from(struct arena *spare, size_t size)
{
    struct arena arena = *spare;
    *spare = (struct arena){0};
    arena.fills_up = true;
    struct arena *owner = arena_alloc(&arena, 1, size);
    /* Later chunks are from the heap, which reuses what was freed. */
    arena.fills_up = false;
    if (owner)
        *owner = arena;
    return owner;
}

void arena_release_to(struct arena *spare, struct arena *arena)
{
    struct arena spent = *arena;
    struct chunk **link = &spent.chunks;
    while ((*link)->next)
        link = &(*link)->next;
    struct chunk *first = *link;
    if (first->mapped_size && !spare->chunks) {
        size_t size = first->mapped_size - sizeof *first;
        /* More than the size, either way round, if the arena has moved on to another chunk. */
        size_t used = (uintptr_t)spent.free - (uintptr_t)first->bytes;
        memset(first->bytes, 0, MIN(used, size));
        *spare = (struct arena){.chunks = first, .free = first->bytes, .left = size, .total = size};
        *link = NULL;
    }
    arena_release(&spent);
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
