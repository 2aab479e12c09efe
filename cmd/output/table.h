/* Rows as aligned text, TSV or JSON Lines, from one declaration of their columns. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "output/escape.h"

enum column_kind {
    COLUMN_TEXT,
    COLUMN_WORD,   /* one of the program's own words, which needs no escaping */
    COLUMN_SYMBOL, /* demangled on request */
    COLUMN_PATH,   /* shortened to its last name in the usual text */
    COLUMN_HEX,
    COLUMN_SIGNED_HEX,
    COLUMN_COUNT,
    COLUMN_SIGNED_COUNT,
    COLUMN_RATIO,
};

struct column {
    const char *name; /* NULL ends the list */
    enum column_kind kind;
    /* It has few values, and each stays unchanged at its address until the table ends. A cell's
     * number must then follow from the texts of the row's cells that repeat. */
    bool repeats;
    bool constant; /* the values that repeat are string literals, and so outlast the table */
};

/* A cell without text is absent. */
struct cell {
    const char *text;
    uint64_t number;
};

#define ABSENT ((struct cell){0})

static inline const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline struct cell text_cell(const char *text)
{
    return (struct cell){text, 0};
}

static inline struct cell number_cell(uint64_t number)
{
    return (struct cell){"", number};
}

static inline struct cell number_if(bool present, uint64_t number)
{
    return (struct cell){present ? "" : NULL, number};
}

static inline struct cell ratio_cell(double ratio)
{
    return number_cell((uint64_t)(ratio * 10000 + 0.5));
}

static inline struct cell yes_or_no(bool yes)
{
    return text_cell(yes ? "yes" : "no");
}

/* In text it can follow its symbol, after @ or @@. */
static inline struct cell version_cell(const char *version, bool is_default)
{
    return (struct cell){version, is_default};
}

/* Coloured in text. In a column that repeats, a word always has the same style. */
static inline struct cell styled_cell(const char *word, enum style style)
{
    return (struct cell){word, style};
}

enum table_format {
    TABLE_TEXT,
    TABLE_TSV,
    TABLE_JSON
};
enum {
    MOST_COLUMNS = 32,
    PATTERN_BITS = 7
};

/* The columns to show, and how. */
struct selection {
    enum table_format format;
    bool demangle, short_paths;
    bool keeps_patterns; /* from one table to the next, which pays when each has few rows */
    bool on_terminal;    /* a person reads it, so neatness comes before speed */
    const struct column *columns;
    size_t declared, count;
    struct shown_column {
        const char *name;
        enum column_kind kind;
        bool repeats;

        size_t source; /* its place among the declared columns */
        bool attached; /* a version that follows its symbol */
    } shown[MOST_COLUMNS];
};

/* `names` is "a,b,c@d", or NULL for all. Gives NULL, or a copy of the name that is not a column. */
char *select_columns(struct selection *selection, const struct column *columns, const char *names);

/* Which rows a pattern (pattern.h) is for. */
struct pattern_key {
    uint64_t era;
    uintptr_t marks[MOST_COLUMNS]; /* by declared column */
};

struct table {
    const struct selection *selection;
    struct buffer *out;
    struct buffer scratch;
    struct buffer fixed_text;                        /* of the pattern that is being composed */
    size_t row_room;                                 /* of the pattern that is being filled */
    struct pattern_key *patterns[2 << PATTERN_BITS]; /* two for each hash */
    const struct pattern_key *last;                  /* of the row before, or NULL */
    uint64_t era;                                    /* the patterns of earlier ones are void */

    /* Text only: the first rows are held back until the widths of the columns are known. */
    bool streaming;
    size_t widths[MOST_COLUMNS];
    struct buffer held;
};

void table_header(const struct selection *selection, struct buffer *out);
/* Writes what is held. The next row starts a new table. */
void table_end(struct table *table);
void table_release(struct table *table);
/* A name as the table would show it. */
const char *cell_text(struct table *table, enum column_kind kind, const char *text);

/* One cell for each declared column. */
void table_row(struct table *table, const struct cell *cells);
void fill_pattern(struct table *table, const struct pattern_key *key, const struct cell *cells);

/* The address of a cell that repeats, or for any other whether it is present. */
static inline uintptr_t mark_of(const struct column *column, const struct cell *cell)
{
    return column->repeats ? (uintptr_t)cell->text : cell->text != NULL;
}

__attribute__((always_inline)) static inline struct pattern_key **
pattern_pair(struct table *table, const struct column *columns, size_t count,
             const struct cell *cells)
{
    uint64_t hash = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        hash += mark_of(&columns[i], &cells[i]) * (2 * i + 1);
    return &table->patterns[2 * (hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PATTERN_BITS))];
}

__attribute__((always_inline)) static inline bool
pattern_fits(const struct table *table, const struct pattern_key *key, const struct column *columns,
             size_t count, const struct cell *cells)
{
    if (!key || key->era != table->era)
        return false;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        if (key->marks[i] != mark_of(&columns[i], &cells[i]))
            return false;
    return true;
}

__attribute__((always_inline)) static inline const struct pattern_key *
known_pattern(struct table *table, const struct column *columns, size_t count,
              const struct cell *cells)
{
    const struct pattern_key *key = *pattern_pair(table, columns, count, cells);
    return pattern_fits(table, key, columns, count, cells) ? key : NULL;
}

/*
 * table_row for listings of millions of rows. With the columns as constants, the compiler turns
 * the search for the row's pattern into a few comparisons.
 */
#define table_row_of(table, columns, ...) \
    table_row_declared(table, columns, sizeof(columns) / sizeof *(columns)-1, false, __VA_ARGS__)
/* The same where nearly every row has the pattern of the one before it. */
#define table_row_in_run(table, columns, ...) \
    table_row_declared(table, columns, sizeof(columns) / sizeof *(columns)-1, true, __VA_ARGS__)

__attribute__((always_inline)) static inline void table_row_declared(struct table *table,
                                                                     const struct column *columns,
                                                                     size_t count, bool in_run,
                                                                     const struct cell *cells)
{
    if (in_run && pattern_fits(table, table->last, columns, count, cells)) {
        fill_pattern(table, table->last, cells);
        return;
    }
    const struct pattern_key *key = table->last = known_pattern(table, columns, count, cells);
    if (key)
        fill_pattern(table, key, cells);
    else
        table_row(table, cells);
}

/* For when the values of the columns that repeat are about to be freed or changed. */
static inline void forget_patterns(struct table *table)
{
    table->era++;
}

#endif
