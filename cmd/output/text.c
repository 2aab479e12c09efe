#include "output/text.h"

#include "output/layout.h"
#include "output/rows.h"

enum {
    MOST_HELD_BYTES = 16 << 20,
    MOST_HELD_IF_REPEATABLE = 32 << 10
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
    return table->held.used > (table->remembers ? MOST_HELD_IF_REPEATABLE : MOST_HELD_BYTES);
}

static void replay_rows(struct table *table, void (*take)(struct table *, const struct cell *))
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
        take(table, cells);
    }
}

/* Writing a row to nowhere widens its fields. */
void measure_row(struct table *table, const struct cell *cells)
{
    struct buffer *out = table->out;
    if (is_known_to_fit(table->layout, cells))
        return;
    table->out = &table->layout->nowhere;
    table->out->used = 0;
    table->out->colored = out->colored;
    write_row(table, cells);
    table->out = out;
}

void measure_held_rows(struct table *table)
{
    replay_rows(table, measure_row);
}

void write_held_rows(struct table *table)
{
    write_titles(table);
    replay_rows(table, write_row);
    table->held.used = 0;
}
