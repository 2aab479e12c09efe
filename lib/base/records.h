/*
 * Reading back rows that eltool wrote, after other programs may have rewritten them. The records of
 * a file are lines of text, which the caller splits into cells, or JSON objects, perhaps in an
 * array.
 */
#ifndef BASE_RECORDS_H
#define BASE_RECORDS_H

#include "base/json.h"

enum {
    MOST_RECORD_COLUMNS = 12
};

/* The caller sets the members up to `rest`, and leaves the others zero. */
struct record_reader {
    struct arena *arena;
    struct eltool_error *error;
    const char *path;
    const char *record_noun; /* such as "a symbol" */
    const char *const *columns;
    size_t column_count;
    const char *rest; /* the text that is still to be read */

    size_t line; /* where the record starts */
    /* Each column's value as text, or NULL. For JSON they are filled in before the visit. */
    const char *fields[MOST_RECORD_COLUMNS];

    size_t lines_passed;
    bool has_header;
    size_t places[MOST_RECORD_COLUMNS]; /* of each column in the header, or SIZE_MAX */
    struct jansson json;
};

/* `line` is NULL for a JSON object. Gives false, with the error filled in, to stop the reading. */
typedef bool record_visitor(struct record_reader *reader, const char *line, void *data);

/* Blank lines are skipped. */
bool read_records(struct record_reader *reader, record_visitor *visit, void *data);

/* Fills in the error with the record's line and this cause, and gives false. */
__attribute__((format(printf, 2, 3))) bool reject_record(struct record_reader *reader,
                                                         const char *format, ...);

/* The place of the last cell that holds the name, in any case and in quotes or not, or SIZE_MAX. */
size_t place_of_name(struct arena *arena, text_list cells, const char *name);
/* Until this is called, the cells of a line are in the order of `columns`. */
void use_header(struct record_reader *reader, text_list cells);
void set_fields(struct record_reader *reader, text_list cells);

/* Whether the cell is in double quotes, as spreadsheets and CSV libraries put them. */
bool is_quoted(const char *cell);
/* A cell that is not quoted is given back unchanged. */
const char *unquoted(struct arena *arena, const char *cell);

/* These reject the record if the field is absent, or is not what they read. */
bool require_field(struct record_reader *reader, size_t column);
bool read_number_field(struct record_reader *reader, size_t column, long long most,
                       long long *number);
bool read_flag_field(struct record_reader *reader, size_t column, bool *flag);

/* yes or no, or as the generated C has them, 1 or 0. */
bool parse_flag(const char *text, bool *flag);

#endif
