/* Nearly every name is printable ASCII without a backslash or quote, which any table can copy. */
#ifndef OUTPUT_PLAIN_H
#define OUTPUT_PLAIN_H

#include <stdbool.h>

#include "output/numbers.h"

/* Marks the bytes that are not plain. Adding one puts DEL among the negative ones. */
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

#endif
