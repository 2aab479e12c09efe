/*
 * Aligned text. The first rows are held and measured; the rest stream out with the same widths,
 * which grow if they must. So a short table is exact and a long one takes no memory.
 */
#include <ctype.h>

#include "output/pattern.h"

enum {
    MOST_HELD_BYTES = 32 * 1024,
    MOST_HELD_FOR_TERMINAL = 16 << 20,
    SEEN_WORDS = 127
};

static void put_titles(struct table *table)
{
    const struct selection *selection = table->selection;
    size_t owed = 0;
    put_style(table->out, STYLE_BOLD);
    for (size_t i = 0; i < selection->count; i++) {
        const struct shown_column *column = &selection->shown[i];
        if (column->attached)
            continue;
        widen(table, i, strlen(column->name));
        size_t spare = table->widths[i] - strlen(column->name);
        put_spaces(table->out, owed + (column->kind >= COLUMN_HEX ? spare : 0));
        for (const char *letter = column->name; *letter; letter++)
            put_char(table->out, (char)toupper(*letter));
        owed = GAP + (column->kind >= COLUMN_HEX ? 0 : spare);
    }
    put_style(table->out, STYLE_PLAIN);
    put_char(table->out, '\n');
}

/* A held cell is the struct and then, if it is present, its text. */
static void copy_row(struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->selection->count; i++) {
        const struct cell *cell = &cells[table->selection->shown[i].source];
        put_bytes(&table->held, cell, sizeof *cell);
        if (cell->text)
            put_bytes(&table->held, cell->text, strlen(cell->text) + 1);
    }
}

/*
 * Patterns are known by the addresses of their words, so equal copies should give the same one.
 * The number counts too, since the cell that it follows from may not have been held.
 */
static const char *earlier_copy(struct cell seen[SEEN_WORDS], struct cell cell, size_t length)
{
    size_t ends = length ? (size_t)cell.text[0] * 5 + (size_t)cell.text[length - 1] : 0;
    struct cell *slot = &seen[(length * 35 + ends + cell.number) % SEEN_WORDS];
    if (!slot->text || slot->number != cell.number || strcmp(slot->text, cell.text) != 0)
        *slot = cell;
    return slot->text;
}

static void put_held_rows(struct table *table)
{
    struct cell cells[MOST_COLUMNS] = {0};
    struct cell seen[SEEN_WORDS] = {0};
    for (const char *at = table->held.data; at < table->held.data + table->held.used;) {
        for (size_t i = 0; i < table->selection->count; i++) {
            const struct shown_column *column = &table->selection->shown[i];
            struct cell *cell = &cells[column->source];
            memcpy(cell, at, sizeof *cell);
            at += sizeof *cell;
            if (cell->text) {
                size_t length = strlen(at);
                cell->text = at;
                if (column->repeats)
                    cell->text = earlier_copy(seen, *cell, length);
                at += length + 1;
            }
        }
        write_row(table, cells);
    }
}

static void forget_output(struct buffer *buffer)
{
    buffer->used = 0;
}

/* Writing the rows once to nowhere settles the widths. */
static void start_streaming(struct table *table)
{
    struct buffer *out = table->out, nowhere = {.drain = forget_output, .colored = out->colored};
    table->out = &nowhere;
    put_held_rows(table);
    buffer_release(&nowhere);
    table->out = out;
    put_titles(table);
    put_held_rows(table);
    table->held.used = 0;
    table->streaming = true;
}

void hold_row(struct table *table, const struct cell *cells)
{
    copy_row(table, cells);
    if (table->held.used >
        (table->selection->on_terminal ? MOST_HELD_FOR_TERMINAL : MOST_HELD_BYTES))
        start_streaming(table);
}

void end_text(struct table *table)
{
    if (table->held.used)
        start_streaming(table);
    table->streaming = false;
    memset(table->widths, 0, sizeof table->widths);
}
