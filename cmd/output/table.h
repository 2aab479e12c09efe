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

static inline bool is_number(enum column_kind kind)
{
    return kind >= COLUMN_HEX;
}

static inline bool is_hex(enum column_kind kind)
{
    return kind == COLUMN_HEX || kind == COLUMN_SIGNED_HEX;
}

struct column {
    const char *name; /* NULL ends the list */
    enum column_kind kind;
    /*
     * The column has few values, which table_remember_cells can remember. In text it widens to fit
     * a value even at the end of a row.
     */
    bool repeats;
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
    MOST_COLUMNS = 32
};

/* The columns to show, and how. */
struct selection {
    enum table_format format;
    bool demangle, short_paths;
    bool on_terminal;
    size_t count;
    struct shown_column {
        const char *name;
        enum column_kind kind;
        bool repeats;
        size_t source; /* the place among the declared columns */
        bool attached; /* a version that follows its symbol */
    } shown[MOST_COLUMNS];
};

/* `names` is "a,b,c@d", or NULL for all. Gives NULL, or a copy of the name that is not a column. */
char *select_columns(struct selection *selection, const struct column *columns, const char *names);

/* A table starts with a selection and an output, and with zero for the rest. */
struct table {
    const struct selection *selection;
    struct buffer *out;
    struct buffer scratch; /* for a demangled name */
    struct buffer held;    /* the first rows of text, until the widths of the columns are known */
    struct layout *layout; /* once rows are written as they come */
    bool remembers, is_measuring;
    const char *heading; /* is written before the first row, if there is one */
};

/* For a heading that is to stand although no row has come. */
void table_put_heading(struct table *table);

void table_header(const struct selection *selection, struct buffer *out);
/* One cell for each declared column. The texts are not needed after the call. */
void table_row(struct table *table, const struct cell *cells);
/* Writes the held rows. The next row starts a new table. */
void table_end(struct table *table);
void table_release(struct table *table);

/*
 * For long listings: lets the table know the texts in the columns that repeat by their addresses,
 * and escape each only once. No such text may be freed or reused before table_end, which turns this
 * off again. The caller must repeat the listing if the second function asks for that.
 */
void table_remember_cells(struct table *table);
bool table_wants_rows_again(struct table *table);

/* A name as the table would show it. */
static inline const char *cell_text(struct table *table, enum column_kind kind, const char *text)
{
    if (kind == COLUMN_SYMBOL && table->selection->demangle)
        return demangled(&table->scratch, text);
    if (kind == COLUMN_PATH && table->selection->short_paths)
        return last_name(text);
    return text;
}

#endif
