/*
 * A row is written from a pattern: fixed text, with holes for its numbers and names. The fixed
 * text has the separators, the padding, and the cells of the columns that repeat, already escaped.
 * Rows that agree in those cells share a pattern, and a table of millions of rows needs only a few.
 */
#ifndef OUTPUT_PATTERN_H
#define OUTPUT_PATTERN_H

#include "output/table.h"

enum {
    STEP_TEXT = 32,
    WIDEST_COLUMN = 48,
    LONGEST_USUAL_NAME = 1024,
    GAP = 2
};

struct step;
/* Writes the rest of a row, from this step on. */
typedef void step_writer(struct table *table, const struct step *step, const struct cell *cells,
                         char *at);

/*
 * A piece of the fixed text, and the hole after it if there is one. The text before a number
 * includes the spaces of its whole field.
 */
struct step {
    char text[STEP_TEXT];
    step_writer *write;
    unsigned char text_size;
    unsigned char column;
    unsigned char width;  /* to pad to, or 0 */
    bool with_version;    /* the next column follows it in the same field */
    uint16_t cell_offset; /* in bytes, of its cell in the row */
    uint16_t widest;      /* a longer number may be negative or not fit, and is left to write_any */
};

struct pattern {
    struct pattern_key key; /* first, so that each converts to the other */
    size_t room;            /* enough for a row, except for names that are long or need escapes */
    struct buffer steps;
};

/* compose.c */
void compose_pattern(struct table *table, const struct cell *cells, struct pattern *pattern);
/* Gives the width that it takes in text. */
size_t put_words(struct table *table, struct buffer *out, size_t column, const struct cell *cell);
__attribute__((cold)) void widen(struct table *table, size_t column, size_t width);

/* rows.c */
step_writer write_text, write_hex, write_hex_in_field, write_count, write_name, write_symbol,
    write_any, write_end;
void write_row(struct table *table, const struct cell *cells);

/* text.c */
void hold_row(struct table *table, const struct cell *cells);
void end_text(struct table *table);

#endif
