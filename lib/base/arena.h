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
#include <stdlib.h>

struct arena {
    struct chunk *chunks;
    char *free;
    size_t left, total;
    bool exhausted;
};

/* Zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

const char *arena_copy(struct arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
const char *arena_text(struct arena *arena, const char *text);
const char *arena_join(struct arena *arena, const char *first, const char *between,
                       const char *last);
__attribute__((format(printf, 2, 3))) const char *arena_printf(struct arena *arena,
                                                               const char *format, ...);
__attribute__((format(printf, 2, 0))) const char *arena_vprintf(struct arena *arena,
                                                                const char *format, va_list values);
/* For a table that has been outgrown. A small table stays until the arena is released. */
void arena_discard(struct arena *arena, const void *piece, size_t size);
void arena_release(struct arena *arena);

/* Allocates a struct whose first member is the arena that it lives in. */
void *arena_bootstrap(size_t size);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations */
#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define list_each(item, list)                            \
    for (__typeof__(*(list).items) *item = (list).items; \
         item && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define list_add(arena, list, ...)                                                  \
    do {                                                                            \
        if ((list)->count < (list)->capacity ||                                     \
            list_reserve(arena, list, (list)->capacity ? 2 * (list)->capacity : 4)) \
            (list)->items[(list)->count++] = __VA_ARGS__;                           \
    } while (0)

/* An empty list has no items, and qsort may not be given NULL. */
#define list_sort(list, compare)                                                                  \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare) \
                  : (void)0)

#define list_reserve(arena, list, wanted) \
    list_grow(arena, &(list)->items, &(list)->capacity, wanted, sizeof(__typeof__(*(list)->items)))

bool list_grow(struct arena *arena, void *items_pointer, size_t *capacity, size_t wanted,
               size_t item_size);

#endif
