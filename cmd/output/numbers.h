/* Numbers as text. Each function writes at `at`, which has room for LONGEST_NUMBER bytes. */
#ifndef OUTPUT_NUMBERS_H
#define OUTPUT_NUMBERS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_HEX = 18,
    LONGEST_NUMBER = 24
};

typedef signed char signed_block __attribute__((vector_size(16)));
typedef unsigned char byte_block __attribute__((vector_size(16)));
typedef uint64_t word_block __attribute__((vector_size(16)));

static inline unsigned hex_digit_count(uint64_t number)
{
    return (63 - (unsigned)__builtin_clzll(number | 1)) / 4 + 1;
}

/* Spreads all sixteen digits over a block, the first at its start, and makes letters of them. */
static inline char *format_hex(char *at, uint64_t number, unsigned count)
{
    byte_block bytes = (byte_block)(word_block){htobe64(number << (64 - 4 * count))};
    byte_block digits = __builtin_shufflevector((byte_block)((word_block)bytes >> 4), bytes, 0, 16,
                                                1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) &
                        15;
    digits += '0' + ((byte_block)((signed_block)digits > 9) & ('a' - '0' - 10));
    at[0] = '0';
    at[1] = 'x';
    memcpy(at + 2, &digits, sizeof digits);
    return at + 2 + count;
}

/* Most counts are small and of unforeseeable length, so those take no branch. */
static inline unsigned decimal_digit_count(uint64_t number)
{
    unsigned count = 4;
    if (__builtin_expect(number < 10000, 1))
        return count -
               (unsigned)(((number - 10) >> 63) + ((number - 100) >> 63) + ((number - 1000) >> 63));
    for (number /= 10000; number; number /= 10)
        count++;
    return count;
}

static inline char *format_decimal(char *at, uint64_t number, unsigned count)
{
    if (count > 4) {
        for (char *digit = at + count; digit > at; number /= 10)
            *--digit = (char)('0' + number % 10);
        return at + count;
    }
    /* Both pairs of digits are divided by ten at once, which for them is times 103 over 1024. */
    uint32_t pairs = (uint32_t)number / 100 << 16 | (uint32_t)number % 100;
    uint32_t tens = pairs * 103 >> 10 & 0x000f000f;
    uint32_t digits = htobe32((tens << 8 | (pairs - 10 * tens) | 0x30303030) << (32 - 8 * count));
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

#endif
