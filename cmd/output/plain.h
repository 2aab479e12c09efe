/* Nearly every name is printable ASCII without a backslash or quote, which any table can copy. */
#ifndef OUTPUT_PLAIN_H
#define OUTPUT_PLAIN_H

#include <stdbool.h>

#include "output/numbers.h"

/* Marks the bytes that text and TSV show as they are. Adding one makes DEL negative. */
static inline signed_block unescaped_bytes(byte_block bytes)
{
    return ((signed_block)(bytes + 1) > ' ') & ~(signed_block)(bytes == '\\');
}

/* Marks the bytes that are not plain. */
static inline signed_block special_bytes(byte_block bytes)
{
    return ~unescaped_bytes(bytes) | (signed_block)(bytes == '"');
}

static inline signed_block copy_block(char *copy, const char *text)
{
    byte_block bytes;
    memcpy(&bytes, text, sizeof bytes);
    memcpy(copy, &bytes, sizeof bytes);
    return special_bytes(bytes);
}

static inline uint64_t copy_word(char *copy, const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    memcpy(copy, &word, sizeof word);
    return word;
}

/* Copies a name, and says whether it was plain. The last piece may overlap the one before it. */
static inline bool copy_if_plain(char *copy, const char *text, size_t length)
{
    signed_block special = {0};
    if (length >= sizeof special) {
        size_t last = length - sizeof special;
        special = copy_block(copy + last, text + last);
        for (size_t at = 0; at < last; at += sizeof special)
            special |= copy_block(copy + at, text + at);
    } else if (length >= sizeof(uint64_t)) {
        size_t last = length - sizeof(uint64_t);
        special = special_bytes(
            (byte_block)(word_block){copy_word(copy, text), copy_word(copy + last, text + last)});
    } else {
        for (size_t i = 0; i < length; i++)
            special |= special_bytes((byte_block){0} + (unsigned char)(copy[i] = text[i]));
    }
    return !(((word_block)special)[0] | ((word_block)special)[1]);
}

enum {
    NAME_STRIDE = 128
};

#ifdef __SSE2__
#include <emmintrin.h>

/*
 * Copies a name for text or TSV and gives its length, or 0 if it may need escapes or more than `most`
 * bytes, a multiple of the stride. Seeking the end first costs two mispredicted branches a
 * name, so this takes a whole stride at once. Like strlen it reads past the end, and never into
 * another page.
 */
__attribute__((no_sanitize("address", "thread"))) static inline size_t
copy_plain_name(char *copy, const char *text, size_t most)
{
    enum {
        PAGE = 4096,
        HALF = NAME_STRIDE / 2
    };
    for (size_t done = 0; done < most && (uintptr_t)(text + done) % PAGE <= PAGE - NAME_STRIDE;
         done += NAME_STRIDE) {
        uint64_t fine[2] = {0};
#pragma GCC unroll 8
        for (size_t at = 0; at < NAME_STRIDE; at += sizeof(byte_block)) {
            __m128i bytes = *(const __m128i_u *)(text + done + at);
            *(__m128i_u *)(copy + done + at) = bytes;
            int marks = _mm_movemask_epi8((__m128i)unescaped_bytes((byte_block)bytes));
            fine[at / HALF] |= (uint64_t)(unsigned)marks << at % HALF;
        }
        if (~(fine[0] & fine[1])) {
            size_t half = !~fine[0];
            size_t length = done + half * HALF + (size_t)__builtin_ctzll(~fine[half]);
            return text[length] ? 0 : length;
        }
    }
    return 0;
}
#else
static inline size_t copy_plain_name(char *copy, const char *text, size_t most)
{
    size_t length = strlen(text);
    return length <= most && copy_if_plain(copy, text, length) ? length : 0;
}
#endif

#endif
