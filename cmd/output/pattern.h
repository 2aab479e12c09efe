/*
 * A row is written from a pattern: fixed text, with holes for its numbers and names. The fixed
 * text has the separators, the padding, and the cells of the columns that repeat, already escaped.
 * Rows that agree in those cells share a pattern, and a table of millions of rows needs only a few.
 */
#ifndef OUTPUT_PATTERN_H
#define OUTPUT_PATTERN_H

#include "output/table.h"

enum {
    COPY_STRIDE = 32,
    WIDEST_COLUMN = 48,
    LONGEST_USUAL_NAME = 1024,
    GAP = 2
};

enum hole {
    HOLE_NONE, /* the row ends */
    HOLE_HEX,
    HOLE_COUNT,
    HOLE_NAME,  /* shown as it is, if it is plain */
    HOLE_OTHER, /* the column's kind says how */
};

/* A piece of the fixed text, and the hole after it. */
struct step {
    uint32_t text_size;
    uint32_t stored_size; /* with the spaces that a number may need before it */
    unsigned char hole, column, source;
    unsigned char width; /* to pad to, or 0 */
    bool with_version;   /* the next column follows it in the same field */
    bool is_symbol;
};

struct pattern {
    struct pattern_key key; /* first, so that each converts to the other */
    size_t room;            /* enough for all but names that are long or need escapes */
    size_t hole_count, composed;
    struct buffer text;
    struct step steps[MOST_COLUMNS + 1];
};

/* compose.c */
void compose_pattern(struct table *table, const struct cell *cells, struct pattern *pattern);
/* Gives the width that it takes in text. */
size_t put_words(struct table *table, struct buffer *out, size_t column, const struct cell *cell);
__attribute__((cold)) void widen(struct table *table, size_t column, size_t width);

/* rows.c */
void write_row(struct table *table, const struct cell *cells);

/* text.c */
void hold_row(struct table *table, const struct cell *cells);
void end_text(struct table *table);

#endif
