/*
 * Memory that is released all at once, and lists that grow in it.
 *
 * Running out is remembered, as a stream remembers a failed write: strings then come back empty
 * and lists stop growing, and whoever owns the arena tests `exhausted` before giving an answer.
 * Only arena_alloc returns NULL.
 */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct chunk *chunks;
    char *free;
    size_t left, total;
    struct arena *lender; /* if not NULL, gives the small pieces, and outlives this one */
    bool fills_up;        /* it is likely to need many pages */
    bool exhausted;
};

enum {
    ARENA_ALIGNMENT = 8
};

void *arena_alloc_anew(struct arena *arena, size_t count, size_t size);

static inline void *arena_take(struct arena *arena, size_t bytes)
{
    arena->free += bytes;
    arena->left -= bytes;
    return arena->free - bytes;
}

/* Zeroed. */
static inline void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes - 1 >= arena->left)
        return arena_alloc_anew(arena, count, size);
    return arena_take(arena, (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT);
}
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
/* Not zeroed, so that the pages of a large piece cost nothing until they are used. */
void *arena_alloc_untouched(struct arena *arena, size_t count, size_t size);
/* Zeroed, for a piece whose pages will all be used: a large one gets them in one call. */
void *arena_alloc_dense(struct arena *arena, size_t count, size_t size);

const char *arena_copy(struct arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
const char *arena_text(struct arena *arena, const char *text);
__attribute__((format(printf, 2, 3))) const char *arena_printf(struct arena *arena,
                                                               const char *format, ...);
__attribute__((format(printf, 2, 0))) const char *arena_vprintf(struct arena *arena,
                                                                const char *format, va_list values);
void arena_release(struct arena *arena);

/* Allocates a struct whose first member is the arena that it lives in. */
void *arena_bootstrap(size_t size, struct arena *lender);
/*
 * For arenas that follow one another. Releasing one leaves its first chunk in *spare, and the next
 * starts with that, so that a small one takes no call of the allocator.
 */
void *arena_bootstrap_from(struct arena *spare, size_t size);
void arena_release_to(struct arena *spare, struct arena *arena);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations */
#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define list_each(item, list)                            \
    for (__typeof__(&*(list).items) item = (list).items; \
         item && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define list_add(arena, list, ...)                                                  \
    do {                                                                            \
        if ((list)->count < (list)->capacity ||                                     \
            list_reserve(arena, list, (list)->capacity ? 2 * (list)->capacity : 4)) \
            (list)->items[(list)->count++] = __VA_ARGS__;                           \
    } while (0)

#define list_reserve(arena, list, wanted) \
    list_grow(arena, &(list)->items, &(list)->capacity, wanted, sizeof(__typeof__(*(list)->items)))

bool list_grow(struct arena *arena, void *items_pointer, size_t *capacity, size_t wanted,
               size_t item_size);

#endif
