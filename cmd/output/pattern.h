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
    GAP = 2
};

struct step {
    uint32_t text_start, text_size;
    /* The hole after the text. The last step has none. */
    unsigned char kind, column, source;
    unsigned char width; /* to pad to */
    bool with_version;   /* the next column follows it in the same field */
};

struct pattern {
    uint64_t stamp; /* from the table's era */
    size_t room;    /* enough for all but long names */
    /* By column: the text of a cell that repeats, or for any other whether it is present. */
    uintptr_t key[MOST_COLUMNS];
    size_t hole_count;
    struct step steps[MOST_COLUMNS + 1];
    struct buffer text;
};

/* compose.c */
void compose_pattern(struct table *table, const struct cell *cells, struct pattern *pattern);
/* Gives the width that it takes in text. */
size_t put_words(struct table *table, struct buffer *out, size_t column, const struct cell *cell);
void widen(struct table *table, size_t column, size_t width);

/* text.c */
void end_text(struct table *table);

#endif
