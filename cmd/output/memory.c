#include "output/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/descriptor.h"

void *or_exit(void *memory)
{
    if (memory)
        return memory;
    tell("eltool: out of memory\n");
    _exit(2);
}

void *resize_or_exit(void *memory, size_t count, size_t size)
{
    return or_exit(reallocarray(memory, MAX(count, 1), size));
}

void *allocate_or_exit(size_t count, size_t size)
{
    return or_exit(calloc(MAX(count, 1), size));
}

char *copy_or_exit(const char *text)
{
    /* strdup copies the NUL, which may have gone since the text was measured. */
    size_t length = strlen(text);
    char *copy = or_exit(malloc(length + 1));
    snapshot(copy, text, length);
    copy[length] = '\0';
    return copy;
}

void *room_for_one_more(void *items, size_t count, size_t size)
{
    /* The capacity is the count rounded up to a power of two. */
    return count & (count - 1) ? items : resize_or_exit(items, 2 * count, size);
}

void strings_add(struct strings *strings, const char *text)
{
    strings->items = room_for_one_more(strings->items, strings->count, sizeof *strings->items);
    strings->items[strings->count++] = text;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool name_set_has(const struct name_set *set, const char *name)
{
    return tfind(name, &set->tree, compare_names);
}

bool name_set_add(struct name_set *set, const char *name)
{
    return !name_set_has(set, name) && or_exit(tsearch(name, &set->tree, compare_names));
}

static void keep_name(void *name)
{
    (void)name;
}

void name_set_release(struct name_set *set)
{
    tdestroy(set->tree, keep_name);
}
