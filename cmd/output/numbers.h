/* Numbers as text. They are written backwards from `end`, which sets them to the right. */
#ifndef OUTPUT_NUMBERS_H
#define OUTPUT_NUMBERS_H

#include <stdint.h>
#include <string.h>

/* With its 0x. */
static inline size_t hex_size(uint64_t number)
{
    size_t bits = 64 - (size_t)__builtin_clzll(number | 1);
    return 2 + (bits + 3) / 4;
}

/* clang-format off */
#define HEX_PAIRS(high) \
    high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7" \
    high "8" high "9" high "a" high "b" high "c" high "d" high "e" high "f"

static const char hex_pairs[] =
    HEX_PAIRS("0") HEX_PAIRS("1") HEX_PAIRS("2") HEX_PAIRS("3")
    HEX_PAIRS("4") HEX_PAIRS("5") HEX_PAIRS("6") HEX_PAIRS("7")
    HEX_PAIRS("8") HEX_PAIRS("9") HEX_PAIRS("a") HEX_PAIRS("b")
    HEX_PAIRS("c") HEX_PAIRS("d") HEX_PAIRS("e") HEX_PAIRS("f");
/* clang-format on */

static inline void format_hex(char *end, uint64_t number)
{
    for (; number > 0xff; number >>= 8) {
        end -= 2;
        memcpy(end, &hex_pairs[2 * (number & 0xff)], 2);
    }
    memcpy(end - 2, &hex_pairs[2 * number], 2);
    /* The x takes the place of a leading zero. */
    end -= number > 0xf ? 2 : 1;
    end[-2] = '0';
    end[-1] = 'x';
}

static inline size_t decimal_size(uint64_t number)
{
    size_t size = 1;
    for (; number >= 10; number /= 10)
        size++;
    return size;
}

static inline void format_decimal(char *end, uint64_t number)
{
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
}

#endif
