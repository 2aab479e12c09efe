/* Choosing columns, and the two formats for scripts. */
#include "output/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool show(struct selection *selection, const struct column *columns, const char *name,
                 size_t length, bool attached)
{
    for (size_t i = 0; columns[i].name && selection->count < MOST_COLUMNS; i++) {
        if (strlen(columns[i].name) == length && !memcmp(columns[i].name, name, length)) {
            selection->shown[selection->count++] =
                (struct shown_column){columns[i].name, columns[i].kind, i, attached};
            return true;
        }
    }
    return false;
}

char *select_columns(struct selection *selection, const struct column *columns, const char *names)
{
    selection->count = 0;
    for (const struct column *column = columns; !names && column->name; column++)
        show(selection, columns, column->name, strlen(column->name), false);
    for (bool attached = false; names;) {
        size_t length = strcspn(names, selection->short_paths ? ",@" : ",");
        if (!show(selection, columns, names, length, attached)) {
            char *unknown = copy_or_exit(names);
            unknown[length] = '\0';
            return unknown;
        }
        attached = names[length] == '@';
        names = names[length] ? names + length + 1 : NULL;
    }
    return NULL;
}

void table_header(const struct selection *selection, struct buffer *out)
{
    for (size_t i = 0; i < selection->count; i++) {
        put(out, selection->shown[i].name);
        put_char(out, i + 1 < selection->count ? '\t' : '\n');
    }
}

char *format_number(char *at, enum column_kind kind, uint64_t number)
{
    if (kind == COLUMN_COUNT)
        return format_decimal(at, number);
    if (kind == COLUMN_RATIO)
        return at + snprintf(at, LONGEST_NUMBER, "%" PRIu64 ".%04" PRIu64, number / 10000,
                             number % 10000);
    if (kind == COLUMN_SIGNED_HEX && (int64_t)number < 0) {
        *at++ = '-';
        number = 0 - number;
    }
    return format_hex(at, number);
}

const char *cell_text(struct table *table, enum column_kind kind, const char *text)
{
    if (kind == COLUMN_SYMBOL && table->selection->demangle)
        return demangled(&table->scratch, text);
    const char *slash =
        kind == COLUMN_PATH && table->selection->short_paths ? strrchr(text, '/') : NULL;
    return slash ? slash + 1 : text;
}

static void put_number(struct buffer *out, enum column_kind kind, uint64_t number)
{
    char *end = format_number(buffer_room(out, LONGEST_NUMBER), kind, number);
    out->used = (size_t)(end - out->data);
}

static void put_tsv_cell(struct table *table, enum column_kind kind, struct cell cell)
{
    struct buffer *out = table->out;
    if (!cell.text)
        put_char(out, '-');
    else if (kind >= COLUMN_HEX)
        put_number(out, kind, cell.number);
    else if (kind == COLUMN_WORD)
        put(out, cell.text);
    else if (cell.text[0] == '-' && !cell.text[1])
        put(out, "\\x2d"); /* a name, not the mark for an absent value */
    else
        put_name(out, cell_text(table, kind, cell.text));
}

static void put_json_cell(struct table *table, enum column_kind kind, struct cell cell)
{
    struct buffer *out = table->out;
    if (!cell.text) {
        put(out, "null");
    } else if (kind >= COLUMN_COUNT) {
        put_number(out, kind, cell.number);
    } else if (kind >= COLUMN_HEX) {
        put_char(out, '"');
        put_number(out, kind, cell.number);
        put_char(out, '"');
    } else {
        put_quoted(out, cell_text(table, kind, cell.text), SYNTAX_JSON);
    }
}

void table_row(struct table *table, const struct cell *cells)
{
    const struct selection *selection = table->selection;
    struct buffer *out = table->out;
    if (selection->format == TABLE_TEXT) {
        text_row(table, cells);
        return;
    }
    for (size_t i = 0; i < selection->count; i++) {
        const struct shown_column *column = &selection->shown[i];
        if (selection->format == TABLE_TSV) {
            if (i)
                put_char(out, '\t');
            put_tsv_cell(table, column->kind, cells[column->source]);
        } else {
            put_bytes(out, i ? ",\"" : "{\"", 2);
            put(out, column->name);
            put(out, "\":");
            put_json_cell(table, column->kind, cells[column->source]);
        }
    }
    if (selection->format == TABLE_JSON)
        put_char(out, '}');
    put_char(out, '\n');
}

void table_release(struct table *table)
{
    buffer_release(&table->scratch);
    buffer_release(&table->held);
}
