/* A baseline that `eltool symbols` wrote as TSV or JSON. */
#include "check/baseline/baseline.h"

#include <bsd/vis.h>
#include <ctype.h>

#include "base/records.h"
#include "base/span.h"

enum column {
    FILE_NAME,
    NAME,
    VERSION,
    DEFAULT,
    TYPE,
    BIND,
    VISIBILITY,
    SECTION,
    VALUE,
    SIZE,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {
    "file", "name", "version", "default", "type", "bind", "visibility", "section", "value", "size"};

/* What `eltool symbols` writes in a column, besides the number of a value that has no name. */
static const char *const *const keywords[COLUMN_COUNT] = {
    [TYPE] = (const char *const[]){"FUNC", "OBJECT", "NOTYPE", "IFUNC", "TLS", "SECTION", "FILE",
                                   "COMMON", NULL},
    [BIND] = (const char *const[]){"GLOBAL", "WEAK", "LOCAL", "UNIQUE", NULL},
    [VISIBILITY] = (const char *const[]){"DEFAULT", "PROTECTED", "HIDDEN", "INTERNAL", NULL},
};

/* ---- A row, from either format ---- */

/* TSV has a dash for an absent value, and a spreadsheet an empty cell. */
static const char *optional(const char *field)
{
    return same_text(field, "") || same_text(field, "-") ? NULL : field;
}

static bool read_keyword(struct record_reader *reader, enum column column, const char **word)
{
    if (!require_field(reader, column))
        return false;
    const char *const *known = keywords[column], *text = reader->fields[column];
    while (*known && !same_text(*known, text))
        known++;
    *word = text;
    return *known || (*text && !text[strspn(text, "0123456789")]) ||
           reject_record(reader, "its %s, '%s', is not one such as %s or %s", column_names[column],
                         text, keywords[column][0], keywords[column][1]);
}

static bool read_symbol(struct record_reader *reader, struct eltool_symbol *symbol)
{
    const char *const *fields = reader->fields;
    long long size;
    if (!require_field(reader, NAME) || !read_keyword(reader, TYPE, &symbol->type) ||
        !read_keyword(reader, BIND, &symbol->bind) || !require_field(reader, SECTION) ||
        !read_number_field(reader, SIZE, INT64_MAX, &size))
        return false;
    if (optional(fields[VISIBILITY]) && !read_keyword(reader, VISIBILITY, &symbol->visibility))
        return false;
    if (optional(fields[DEFAULT]) && !read_flag_field(reader, DEFAULT, &symbol->default_version))
        return false;
    symbol->name = fields[NAME];
    symbol->version = optional(fields[VERSION]);
    symbol->section = fields[SECTION];
    symbol->defined = !same_text(fields[SECTION], "UND");
    symbol->size = (uint64_t)size;
    return *symbol->name || same_text(symbol->bind, "LOCAL") ||
           reject_record(reader, "its name is empty");
}

static bool add_row(struct record_reader *reader, listed_symbols *rows)
{
    const char *file = same_text(reader->fields[FILE_NAME], "") ? NULL : reader->fields[FILE_NAME];
    struct listed_symbol row = {.file = file ? file : reader->path, .line = reader->line};
    if (!read_symbol(reader, &row.symbol))
        return false;
    /* A row that has lost its file would be compared with nothing. */
    if (rows->count && !file != (rows->items[0].file == reader->path))
        return reject_record(reader, "it has %s file, unlike line %zu", file ? "a" : "no",
                             rows->items[0].line);
    list_add(reader->arena, rows, row);
    return true;
}

/* ---- TSV ---- */

static bool read_header(struct record_reader *reader, text_list cells)
{
    static const enum column needed[] = {VERSION, BIND, SECTION, SIZE};
    use_header(reader, cells);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (reader->places[needed[i]] == SIZE_MAX)
            return fail(reader->error, ELTOOL_MALFORMED, reader->path,
                        "the header on line %zu has no column '%s', which a baseline needs",
                        reader->line, column_names[needed[i]]);
    return true;
}

/* strunvis would drop a backslash that starts no escape, and end the name at \x00. */
static bool has_sound_escapes(const char *cell)
{
    for (const char *at = cell; (at = strchr(at, '\\')); at += 2) {
        bool is_byte = at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
                       isxdigit((unsigned char)at[3]) && !starts_with(at, "\\x00");
        if (!is_byte && (!at[1] || !strchr("tnr\\\"'01234567", at[1])))
            return false;
    }
    return true;
}

static bool decode_cell(struct record_reader *reader, size_t column, bool row_is_quoted)
{
    const char *cell = reader->fields[column];
    if (cell && row_is_quoted)
        cell = unquoted(reader->arena, cell);
    reader->fields[column] = same_text(cell, "-") ? NULL : cell;
    char *text =
        cell && strchr(cell, '\\') ? arena_new(reader->arena, char, strlen(cell) + 1) : NULL;
    if (!text)
        return true;
    reader->fields[column] = text;
    return (has_sound_escapes(cell) && strunvis(text, cell) >= 0) ||
           reject_record(reader,
                         "a backslash in its %s starts no escape for a tab, a newline, a "
                         "backslash or a byte",
                         column_names[column]);
}

static bool read_cells(struct record_reader *reader, text_list cells)
{
    if (!reader->has_header && cells.count < COLUMN_COUNT)
        return reject_record(reader,
                             "it has %zu cells, but needs all %d, or a header with name and type",
                             cells.count, COLUMN_COUNT);
    set_fields(reader, cells);
    /* eltool leaves the quotes in a name alone, but never puts quotes around a type. */
    bool row_is_quoted = reader->fields[TYPE] && is_quoted(reader->fields[TYPE]);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (!decode_cell(reader, column, row_is_quoted))
            return false;
    return true;
}

static bool read_record(struct record_reader *reader, const char *line, void *rows)
{
    if (!line)
        return add_row(reader, rows);
    if (line[strspn(line, " \t")] == '#')
        return true;
    if (!strchr(line, '\t'))
        return reject_record(reader, "it has no tabs; a baseline is a library, a folder, or what "
                                     "`eltool symbols --format=tsv` writes");
    text_list cells = split_text(reader->arena, line, "\t", true);
    list_each (cell, cells)
        *cell = trimmed(reader->arena, *cell, " ");
    if (place_of_name(reader->arena, cells, "name") != SIZE_MAX &&
        place_of_name(reader->arena, cells, "type") != SIZE_MAX)
        return read_header(reader, cells);
    return read_cells(reader, cells) && add_row(reader, rows);
}

bool read_listing(struct arena *arena, const char *text, const char *path, listed_symbols *rows,
                  struct eltool_error *error)
{
    struct record_reader reader = {.arena = arena,
                                   .error = error,
                                   .path = path,
                                   .record_noun = "a symbol",
                                   .columns = column_names,
                                   .column_count = COLUMN_COUNT,
                                   .rest = text};
    return read_records(&reader, read_record, rows);
}
