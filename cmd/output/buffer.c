#include "output/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/numbers.h"

enum {
    SMALLEST_CAPACITY = 256
};

void buffer_make_room(struct buffer *buffer, size_t size)
{
    if (buffer->drain)
        buffer->drain(buffer);
    if (size < buffer->capacity - buffer->used)
        return;
    buffer->capacity = MAX(MAX(2 * buffer->capacity, SMALLEST_CAPACITY), buffer->used + size + 1);
    buffer->data = resize_or_exit(buffer->data, buffer->capacity, 1);
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    buffer->data = NULL;
    buffer->used = buffer->capacity = 0;
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}

void put_spaces(struct buffer *buffer, size_t count)
{
    memset(buffer_room(buffer, count), ' ', count);
    buffer->used += count;
}

void put_decimal(struct buffer *buffer, uint64_t number)
{
    size_t size = decimal_size(number);
    format_decimal(buffer_room(buffer, size) + size, number);
    buffer->used += size;
}

void put_format(struct buffer *buffer, const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    put(buffer, or_exit(length < 0 ? NULL : text));
    free(text);
}

void put_style(struct buffer *buffer, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",    [STYLE_DIM] = "\033[2m",
        [STYLE_RED] = "\033[31m",  [STYLE_YELLOW] = "\033[33m", [STYLE_GREEN] = "\033[32m",
    };
    if (buffer->colored)
        put(buffer, codes[style]);
}
