#include "output/text.h"

#include "output/rows.h"

enum {
    MOST_HELD_BYTES = 32 * 1024,
    MOST_HELD_FOR_TERMINAL = 16 << 20
};

/* The text may have become shorter by the time it is copied, so the copy is measured anew. */
static void hold_text(struct buffer *held, const char *text)
{
    size_t length = strlen(text);
    char *copy = buffer_room(held, length + 1);
    snapshot(copy, text, length);
    copy[length] = '\0';
    held->used += strlen(copy) + 1;
}

/* A held cell is the struct and then, if it is present, its text. */
void hold_row(struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->selection->count; i++) {
        const struct cell *cell = &cells[table->selection->shown[i].source];
        put_bytes(&table->held, cell, sizeof *cell);
        if (cell->text)
            hold_text(&table->held, cell->text);
    }
}

bool holds_enough(const struct table *table)
{
    size_t most = table->selection->on_terminal ? MOST_HELD_FOR_TERMINAL : MOST_HELD_BYTES;
    return table->held.used > most;
}

static void replay_rows(struct table *table)
{
    struct cell cells[MOST_COLUMNS] = {0};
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
        write_row(table, cells);
    }
}

static void discard(struct buffer *buffer)
{
    buffer->used = 0;
}

/* Writing the rows once to nowhere settles the widths. */
static void measure_rows(struct table *table)
{
    struct buffer *out = table->out;
    struct buffer nowhere = {.drain = discard};
    table->out = &nowhere;
    replay_rows(table);
    table->out = out;
    buffer_release(&nowhere);
}

void write_held_rows(struct table *table)
{
    measure_rows(table);
    write_titles(table);
    replay_rows(table);
    table->held.used = 0;
}
