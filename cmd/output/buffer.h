/* Output is gathered here and handed on in large pieces. Nothing on a row's path calls printf. */
#ifndef OUTPUT_BUFFER_H
#define OUTPUT_BUFFER_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buffer {
    char *data;
    size_t used, capacity;
    /* Called when it is full. If that does not empty it, or there is none, it grows. */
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

enum {
    LONGEST_NUMBER = 24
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

void put_repeated(struct buffer *buffer, const char *text, size_t count);
void put_decimal(struct buffer *buffer, uint64_t number);

/* For figures and fixed words. Names go through escape.h. */
__attribute__((format(printf, 2, 3))) void put_format(struct buffer *buffer, const char *format,
                                                      ...);
void put_style(struct buffer *buffer, enum style style);

/* These write at `at`, which has room for LONGEST_NUMBER bytes, and give the end. */

static inline unsigned hex_width(uint64_t number)
{
    return 2 + (67 - (unsigned)__builtin_clzll(number | 1)) / 4;
}

/* Spreads the eight digits of a number over eight bytes, and turns them into letters all at once.
 */
static inline char *format_hex_digits(char *at, uint32_t number, unsigned count)
{
    uint64_t digits = number << (32 - 4 * count);
    digits = (digits | digits << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
    uint64_t letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;
    digits = htobe64(digits + 0x3030303030303030 + letters * ('a' - '0' - 10));
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

static inline char *format_hex(char *at, uint64_t number)
{
    unsigned count = hex_width(number) - 2;
    *at++ = '0';
    *at++ = 'x';
    if (count > 8)
        at = format_hex_digits(at, (uint32_t)(number >> 32), count - 8);
    return format_hex_digits(at, (uint32_t)number, count > 8 ? 8 : count);
}

/* Most counts are small and of unforeseeable length, so those take no branch. */
static inline unsigned decimal_width(uint64_t number)
{
    unsigned width = 1U + (number >= 10) + (number >= 100) + (number >= 1000);
    if (number >= 10000)
        for (number /= 10000; number; number /= 10)
            width++;
    return width;
}

static inline char *format_decimal(char *at, uint64_t number)
{
    unsigned width = decimal_width(number);
    if (width <= 4) {
        uint32_t small = (uint32_t)number;
        uint32_t digits =
            small / 1000 << 24 | small / 100 % 10 << 16 | small / 10 % 10 << 8 | small % 10;
        digits = htobe32((digits | 0x30303030) << (32 - 8 * width));
        memcpy(at, &digits, sizeof digits);
        return at + width;
    }
    for (char *digit = at + width; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return at + width;
}

/* The program cannot go on without memory, so these report and exit instead of failing. */
void *resize_or_exit(void *memory, size_t count, size_t size);
void *allocate_or_exit(size_t count, size_t size);
char *copy_or_exit(const char *text);
/* For an array that only ever grew by this call. */
void *room_for_one_more(void *items, size_t count, size_t size);

#endif
