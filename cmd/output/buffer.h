/* Output is gathered here and handed on in large pieces. Nothing on a row's path calls printf. */
#ifndef OUTPUT_BUFFER_H
#define OUTPUT_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "output/memory.h"

struct buffer {
    char *data;
    size_t used, capacity;
    /* Called when the buffer is full. Without a drain that makes room, the buffer grows. */
    void (*drain)(struct buffer *buffer);
    bool colored;
};

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN
};

void buffer_make_room(struct buffer *buffer, size_t size);
void buffer_release(struct buffer *buffer);
/* The contents as a string, valid until the next change. */
const char *buffer_text(struct buffer *buffer);

static inline char *buffer_room(struct buffer *buffer, size_t size)
{
    if (size >= buffer->capacity - buffer->used)
        buffer_make_room(buffer, size);
    return buffer->data + buffer->used;
}

static inline void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_room(buffer, size), bytes, size);
    buffer->used += size;
}

static inline void put(struct buffer *buffer, const char *text)
{
    put_bytes(buffer, text, strlen(text));
}

static inline void put_char(struct buffer *buffer, char character)
{
    *buffer_room(buffer, 1) = character;
    buffer->used++;
}

void put_spaces(struct buffer *buffer, size_t count);
void put_decimal(struct buffer *buffer, uint64_t number);

/* For figures and fixed words. Names go through escape.h. */
__attribute__((format(printf, 2, 3))) void put_format(struct buffer *buffer, const char *format,
                                                      ...);
void put_style(struct buffer *buffer, enum style style);

#endif
