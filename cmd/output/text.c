/*
 * Aligned text. The first rows are held and measured; the rest stream out with the same widths,
 * which grow if they must. So a short table is exact and a long one takes no memory.
 */
#include <ctype.h>
#include <sys/param.h>

#include "output/table.h"

enum {
    MOST_HELD_BYTES = 32 * 1024,
    WIDEST_COLUMN = 48,
    GAP = 2
};

static const char spaces[64] = "                                                                ";

/* A copy of fixed size is a few instructions, and the excess is written over. */
static char *pad(char *at, size_t count)
{
    memcpy(at, spaces, sizeof spaces);
    return at + count;
}

static size_t number_width(enum column_kind kind, uint64_t number)
{
    char scratch[LONGEST_NUMBER];
    if (kind == COLUMN_COUNT)
        return decimal_width(number);
    if (kind == COLUMN_HEX || (kind == COLUMN_SIGNED_HEX && (int64_t)number >= 0))
        return hex_width(number);
    return (size_t)(format_number(scratch, kind, number) - scratch);
}

static size_t put_words(struct table *table, const struct shown_column *column, struct cell cell)
{
    struct buffer *out = table->out;
    if (column->kind != COLUMN_WORD)
        return put_name(out, cell_text(table, column->kind, cell.text));
    size_t length = strlen(cell.text);
    if (cell.number)
        put_style(out, (enum style)cell.number);
    put_bytes(out, cell.text, length);
    if (cell.number)
        put_style(out, STYLE_PLAIN);
    return length;
}

static size_t put_version(struct buffer *out, struct cell version)
{
    if (!version.text)
        return 0;
    put_style(out, STYLE_DIM);
    put_bytes(out, "@@", 1 + version.number);
    size_t width = 1 + version.number + put_name(out, version.text);
    put_style(out, STYLE_PLAIN);
    return width;
}

static size_t widen(struct table *table, size_t column, size_t width)
{
    if (width > table->widths[column] && width <= WIDEST_COLUMN)
        table->widths[column] = width;
    return table->widths[column] - MIN(width, table->widths[column]);
}

/* Numbers are set to the right and words to the left. `owed` is the padding not yet written. */
static void put_row(struct table *table, const struct cell *cells)
{
    const struct selection *selection = table->selection;
    struct buffer *out = table->out;
    size_t count = selection->count, owed = 0;
    while (count > 1 && !cells[selection->shown[count - 1].source].text)
        count--;
    for (size_t i = 0; i < count; i++) {
        const struct shown_column *column = &selection->shown[i];
        struct cell cell = cells[column->source];
        char *at = pad(buffer_room(out, 3 * sizeof spaces), owed);
        if (column->kind >= COLUMN_HEX) {
            at = pad(at, widen(table, i, cell.text ? number_width(column->kind, cell.number) : 1));
            *at = '-';
            at = cell.text ? format_number(at, column->kind, cell.number) : at + 1;
            out->used = (size_t)(at - out->data);
            owed = GAP;
            continue;
        }
        out->used = (size_t)(at - out->data);
        size_t width = put_words(table, column, cell.text ? cell : text_cell("-"));
        bool versioned = i + 1 < count && column[1].attached;
        if (versioned)
            width += put_version(out, cells[column[1].source]);
        owed = GAP + widen(table, i, width);
        i += versioned;
    }
    put_char(out, '\n');
}

static void put_titles(struct table *table)
{
    const struct selection *selection = table->selection;
    size_t owed = 0;
    put_style(table->out, STYLE_BOLD);
    for (size_t i = 0; i < selection->count; i++) {
        const struct shown_column *column = &selection->shown[i];
        if (column->attached)
            continue;
        size_t spare = widen(table, i, strlen(column->name));
        put_repeated(table->out, " ", owed + (column->kind >= COLUMN_HEX ? spare : 0));
        for (const char *letter = column->name; *letter; letter++)
            put_char(table->out, (char)toupper(*letter));
        owed = GAP + (column->kind >= COLUMN_HEX ? 0 : spare);
    }
    put_style(table->out, STYLE_PLAIN);
    put_char(table->out, '\n');
}

/* A held cell is the struct and then, if it is present, its text. */
static void hold_row(struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->selection->count; i++) {
        const struct cell *cell = &cells[table->selection->shown[i].source];
        put_bytes(&table->held, cell, sizeof *cell);
        if (cell->text)
            put_bytes(&table->held, cell->text, strlen(cell->text) + 1);
    }
}

static void put_held_rows(struct table *table)
{
    struct cell cells[MOST_COLUMNS];
    for (const char *at = table->held.data; at < table->held.data + table->held.used;) {
        for (size_t i = 0; i < table->selection->count; i++) {
            struct cell *cell = &cells[table->selection->shown[i].source];
            memcpy(cell, at, sizeof *cell);
            at += sizeof *cell;
            if (cell->text) {
                cell->text = at;
                at += strlen(at) + 1;
            }
        }
        put_row(table, cells);
    }
}

static void forget_output(struct buffer *buffer)
{
    buffer->used = 0;
}

/* Writing the rows once to nowhere settles the widths. */
static void start_streaming(struct table *table)
{
    struct buffer nowhere = {.drain = forget_output}, *out = table->out;
    table->out = &nowhere;
    put_held_rows(table);
    buffer_release(&nowhere);
    table->out = out;
    put_titles(table);
    put_held_rows(table);
    table->held.used = 0;
    table->streaming = true;
}

void text_row(struct table *table, const struct cell *cells)
{
    if (table->streaming) {
        put_row(table, cells);
        return;
    }
    hold_row(table, cells);
    if (table->held.used > MOST_HELD_BYTES)
        start_streaming(table);
}

void table_end(struct table *table)
{
    if (table->held.used)
        start_streaming(table);
    table->streaming = false;
    memset(table->widths, 0, sizeof table->widths);
}
