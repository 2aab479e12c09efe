/*
 * Names from a file stay text in every format. Valid UTF-8 is kept; the rest is spelt out.
 *
 * A name may lie in a mapped file that another process is overwriting. It still ends in a NUL, but
 * two reads of it may differ. So whatever is tested and then relied on must be a private copy.
 */
#ifndef OUTPUT_ESCAPE_H
#define OUTPUT_ESCAPE_H

#include "output/buffer.h"

enum syntax {
    SYNTAX_TEXT, /* also TSV: \t, \n, \\ and \xNN */
    SYNTAX_JSON, /* inside quotes; a byte that is not UTF-8 reads as \xNN */
    SYNTAX_DOT,  /* inside quotes; reads as text does */
    SYNTAX_XML,
    SYNTAX_C, /* inside a string or a comment; only ASCII is written */
};

/*
 * Nearly every name is plain: it needs no escape in text, TSV or JSON. This copies a name, and
 * gives false unless the name is plain.
 */
bool copy_plain(char *copy, const char *text, size_t length);

/* Gives the number of characters that the name takes in text. */
size_t put_escaped(struct buffer *buffer, const char *text, enum syntax syntax);

static inline size_t put_name(struct buffer *buffer, const char *text)
{
    return put_escaped(buffer, text, SYNTAX_TEXT);
}

void put_quoted(struct buffer *buffer, const char *text, enum syntax syntax);
void put_styled(struct buffer *buffer, const char *text, enum style style);
/* Breaks lines at spaces. The first starts in column `indent`, and the others after `margin`. */
void put_wrapped(struct buffer *buffer, const char *text, const char *margin, size_t indent);

/* demangle.c. The source name, in `scratch`, or the name itself. */
const char *demangled(struct buffer *scratch, const char *name);
/* Grants the thread's next names a new share of time. Gives a complaint if the last ran out. */
const char *end_demangling(void);

#endif
