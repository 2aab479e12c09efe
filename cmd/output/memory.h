/* The program cannot go on without memory, so these functions report and exit. */
#ifndef OUTPUT_MEMORY_H
#define OUTPUT_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

void *or_exit(void *memory);
void *resize_or_exit(void *memory, size_t count, size_t size);
void *allocate_or_exit(size_t count, size_t size);
/* The copy ends in a NUL even if another process is overwriting the text. */
char *copy_or_exit(const char *text);
/* For an array that only ever grew by this call. */
void *room_for_one_more(void *items, size_t count, size_t size);

/* For bytes that may be changing: the compiler must not answer for the copy from the original. */
static inline void snapshot(char *copy, const char *bytes, size_t size)
{
    memcpy(copy, bytes, size);
    atomic_signal_fence(memory_order_seq_cst);
}

struct strings {
    const char **items;
    size_t count;
};

void strings_add(struct strings *strings, const char *text);

/* The names are not copied. */
struct name_set {
    void *tree;
};

bool name_set_has(const struct name_set *set, const char *name);
/* False if the name was there already. */
bool name_set_add(struct name_set *set, const char *name);
void name_set_release(struct name_set *set);

#endif
