/* The program cannot go on without memory, so these report and exit instead of failing. */
#ifndef OUTPUT_MEMORY_H
#define OUTPUT_MEMORY_H

#include <stddef.h>

void *or_exit(void *memory);
void *resize_or_exit(void *memory, size_t count, size_t size);
void *allocate_or_exit(size_t count, size_t size);
char *copy_or_exit(const char *text);
/* For an array that only ever grew by this call. */
void *room_for_one_more(void *items, size_t count, size_t size);

struct strings {
    const char **items;
    size_t count;
};

void strings_add(struct strings *strings, const char *text);

#endif
