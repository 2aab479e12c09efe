#include "output/escape.h"

#include <stdlib.h>

enum {
    LINE_WIDTH = 80,
    NARROWEST_LINE = 40
};

/* The length of a well-formed sequence, or 0. The C1 controls count as ill-formed. */
static size_t printable_utf8(const unsigned char *bytes)
{
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    size_t length = bytes[0] >= 0xf0 ? 4 : 2U + (bytes[0] >= 0xe0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool unusable = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code >= smallest[length] && code <= 0x10ffff && !unusable ? length : 0;
}

static const char *markup_for(unsigned char byte, enum syntax syntax)
{
    if (byte == '"' && syntax != SYNTAX_TEXT)
        return syntax == SYNTAX_XML ? "&quot;" : "\\\"";
    if (byte == '&' && (syntax == SYNTAX_XML || syntax == SYNTAX_DOT))
        return "&amp;";
    if (syntax == SYNTAX_XML && (byte == '<' || byte == '>'))
        return byte == '<' ? "&lt;" : "&gt;";
    return NULL;
}

static size_t put_ascii_or_stray(struct buffer *buffer, unsigned char byte, enum syntax syntax)
{
    const char *markup = markup_for(byte, syntax);
    if (markup || (byte >= ' ' && byte <= '~' && byte != '\\')) {
        put_bytes(buffer, markup ? markup : (const char *)&byte, markup ? strlen(markup) : 1);
        return 1;
    }
    if (syntax == SYNTAX_JSON && byte < 0x80) {
        put_format(buffer, byte == '\\' ? "\\\\" : "\\u%04x", byte);
        return 1;
    }
    const char *backslash = syntax == SYNTAX_JSON || syntax == SYNTAX_DOT ? "\\\\" : "\\";
    put(buffer, backslash);
    if (byte == '\\' || byte == '\t' || byte == '\n') {
        put(buffer, byte == '\\' ? backslash : byte == '\t' ? "t" : "n");
        return 2;
    }
    put_bytes(buffer, (char[]){'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]},
              3);
    return 4;
}

/* Without a star no comment can end, and without a question mark no trigraph can start. */
static size_t put_c(struct buffer *buffer, const unsigned char *bytes)
{
    size_t width = 0;
    for (; *bytes; bytes++, width++) {
        if (*bytes >= ' ' && *bytes <= '~' && !strchr("\\\"*?", *bytes))
            put_char(buffer, (char)*bytes);
        else
            put_format(buffer, "\\%03o", *bytes);
    }
    return width;
}

static size_t put_characters(struct buffer *buffer, const unsigned char *bytes, enum syntax syntax)
{
    size_t width = 0;
    while (*bytes) {
        size_t size = printable_utf8(bytes);
        if (size)
            put_bytes(buffer, bytes, size);
        width += size ? 1 : put_ascii_or_stray(buffer, *bytes, syntax);
        bytes += size ? size : 1;
    }
    return width;
}

/* A byte is tested first and written later, so this works on a copy, which cannot change. */
__attribute__((noinline)) static size_t put_with_escapes(struct buffer *buffer, const char *text,
                                                         enum syntax syntax)
{
    unsigned char *copy = (unsigned char *)copy_or_exit(text);
    size_t width = syntax == SYNTAX_C ? put_c(buffer, copy) : put_characters(buffer, copy, syntax);
    free(copy);
    return width;
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '\\' && byte != '"';
}

typedef unsigned char byte_block __attribute__((vector_size(16)));
typedef signed char signed_block __attribute__((vector_size(16)));
typedef uint64_t word_block __attribute__((vector_size(16)));

/* Gives 0xff for each plain byte of the copy. Adding 1 wraps the bytes above '~' to below ' '. */
static byte_block copy_block(char *copy, const char *text)
{
    byte_block bytes;
    snapshot(copy, text, sizeof bytes);
    memcpy(&bytes, copy, sizeof bytes);
    byte_block printable = (byte_block)((signed_block)(bytes + 1) > ' ');
    return printable & ~((byte_block)(bytes == '\\') | (byte_block)(bytes == '"'));
}

bool copy_plain(char *copy, const char *text, size_t length)
{
    if (length < sizeof(byte_block)) {
        for (size_t i = 0; i < length; i++) {
            snapshot(copy + i, text + i, 1);
            if (!is_plain(copy[i]))
                return false;
        }
        return true;
    }
    /* The last block overlaps the previous block, so as not to read past the end. */
    size_t last = length - sizeof(byte_block);
    byte_block plain = copy_block(copy + last, text + last);
    for (size_t at = 0; at < last; at += sizeof(byte_block))
        plain &= copy_block(copy + at, text + at);
    word_block halves = (word_block)plain;
    return (halves[0] & halves[1]) == UINT64_MAX;
}

size_t put_escaped(struct buffer *buffer, const char *text, enum syntax syntax)
{
    size_t length = strlen(text);
    if (syntax <= SYNTAX_JSON && copy_plain(buffer_room(buffer, length), text, length)) {
        buffer->used += length;
        return length;
    }
    return put_with_escapes(buffer, text, syntax);
}

void put_quoted(struct buffer *buffer, const char *text, enum syntax syntax)
{
    put_char(buffer, '"');
    put_escaped(buffer, text, syntax);
    put_char(buffer, '"');
}

void put_styled(struct buffer *buffer, const char *text, enum style style)
{
    put_style(buffer, style);
    put_name(buffer, text);
    put_style(buffer, STYLE_PLAIN);
}

void put_wrapped(struct buffer *buffer, const char *text, const char *margin, size_t indent)
{
    size_t room = indent + NARROWEST_LINE < LINE_WIDTH ? LINE_WIDTH - indent : NARROWEST_LINE,
           filled = 0;
    char *copy = copy_or_exit(text), *rest = copy;
    for (const char *word; (word = strsep(&rest, " "));) {
        if (filled && filled + 1 + strlen(word) > room) {
            put_char(buffer, '\n');
            put(buffer, margin);
            filled = 0;
        } else if (word != copy) {
            put_char(buffer, ' ');
            filled++;
        }
        filled += put_name(buffer, word);
    }
    put_char(buffer, '\n');
    free(copy);
}
