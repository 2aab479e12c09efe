/* Bounded views of untrusted bytes, and integers in either byte order. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct span {
    const unsigned char *data;
    size_t size;
};

/* The one range check: do `size` bytes at `offset` end by `limit`? It cannot overflow. */
static inline bool fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static inline bool within(uint64_t address, uint64_t start, uint64_t size)
{
    return address >= start && address - start < size;
}

static inline bool span_slice(struct span whole, uint64_t offset, uint64_t size, struct span *part)
{
    if (!fits(offset, size, whole.size))
        return false;
    *part = (struct span){size ? whole.data + offset : whole.data, size};
    return true;
}

/* Cuts a string table after its last NUL, so that every offset in it starts a whole string. */
static inline struct span span_of_strings(struct span table)
{
    const unsigned char *end = table.size ? memrchr(table.data, 0, table.size) : NULL;
    return (struct span){table.data, end ? (size_t)(end - table.data) + 1 : 0};
}

static inline const char *span_string(struct span strings, uint64_t offset)
{
    return offset < strings.size ? (const char *)strings.data + offset : NULL;
}

static inline bool has_magic(struct span start, const char *magic)
{
    return start.size >= strlen(magic) && !memcmp(start.data, magic, strlen(magic));
}

static inline uint16_t load16(const unsigned char *bytes, bool swapped)
{
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t load32(const unsigned char *bytes, bool swapped)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t load64(const unsigned char *bytes, bool swapped)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap64(value) : value;
}

/* An integer of 4 or 8 bytes. */
static inline uint64_t load_sized(const unsigned char *bytes, unsigned size, bool swapped)
{
    return size == 8 ? load64(bytes, swapped) : load32(bytes, swapped);
}

/* An alignment of 0 asks for nothing, as in a program header. */
static inline uint64_t round_down(uint64_t value, uint64_t alignment)
{
    return alignment ? value - value % alignment : value;
}

static inline uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return alignment ? round_down(value + alignment - 1, alignment) : value;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* For qsort, of items that start with a uint64_t. */
static inline int compare_numbers(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

#endif
