/* Nearly every name is printable ASCII without a backslash or quote, which any table can copy. */
#ifndef OUTPUT_PLAIN_H
#define OUTPUT_PLAIN_H

#include <stdbool.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "output/numbers.h"

/* Marks the bytes that are not plain. Adding one makes DEL negative. */
static inline signed_block special_bytes(byte_block bytes)
{
    return ((signed_block)(bytes + 1) <= ' ') | (signed_block)(bytes == '\\') |
           (signed_block)(bytes == '"');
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
    HALF_STRIDE = 64,
    NAME_STRIDE = 2 * HALF_STRIDE,
    PAGE = 4096
};

#ifdef __SSE2__
/* Gives a bit for each byte that needs no escape. */
__attribute__((no_sanitize("address", "thread"))) static inline uint64_t copy_half(char *copy,
                                                                                   const char *text)
{
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < HALF_STRIDE; at += sizeof(byte_block)) {
        __m128i bytes = *(const __m128i_u *)(text + at);
        *(__m128i_u *)(copy + at) = bytes;
        __m128i shown = _mm_cmpgt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(1)), _mm_set1_epi8(' '));
        __m128i plain = _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')), shown);
        marks |= (uint64_t)(unsigned)_mm_movemask_epi8(plain) << at;
    }
    return marks;
}
#endif

/*
 * Gives the length, or 0 if the name may need escapes in text or TSV, or may not be shorter than
 * `most`, a multiple of the stride. Seeking the end first costs two mispredicted branches a name,
 * so this takes half a stride at once, or all of it where names are often long. That reads past the
 * end, and so it also gives 0 where it would read from the next page.
 */
static inline size_t copy_plain_name(char *copy, const char *text, size_t most, bool often_long)
{
#ifdef __SSE2__
    for (size_t done = 0; done < most && (uintptr_t)(text + done) % PAGE <= PAGE - NAME_STRIDE;
         done += NAME_STRIDE) {
        uint64_t first = ~copy_half(copy + done, text + done);
        uint64_t second = !often_long && first
                              ? 0
                              : ~copy_half(copy + done + HALF_STRIDE, text + done + HALF_STRIDE);
        if (first | second) {
            uint64_t if_second = 0 - (uint64_t)!first;
            size_t length = done + (HALF_STRIDE & if_second) +
                            (size_t)__builtin_ctzll(first | (second & if_second));
            return text[length] ? 0 : length;
        }
    }
    return 0;
#else
    (void)often_long;
    size_t length = strlen(text);
    return length <= most && copy_if_plain(copy, text, length) ? length : 0;
#endif
}

#endif
