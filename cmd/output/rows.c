/*
 * Filling patterns, which runs for millions of rows. Each step has a small function for its kind of
 * hole, which ends by calling the next step's, so that none has registers to save. They copy and
 * pad in pieces of a fixed size, whose excess the next write covers. A cell that is not the usual
 * kind is left to write_any.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "output/pattern.h"
#include "output/plain.h"

static inline const struct cell *cell_for(const struct step *step, const struct cell *cells)
{
    return (const struct cell *)((const char *)cells + step->cell_offset);
}

static inline char *copy_text(char *at, const struct step *step)
{
    memcpy(at, step->text, STEP_TEXT);
    return at + step->text_size;
}

static inline void go_on(struct table *table, const struct step *step, const struct cell *cells,
                         char *at)
{
    step[1].write(table, step + 1, cells, at);
}

void write_end(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    (void)cells;
    table->out->used = (size_t)(copy_text(at, step) - table->out->data);
}

/* A loop, so that long text cannot exhaust the stack where the compiler keeps the calls. */
void write_text(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    for (; step->write == write_text; step++)
        at = copy_text(at, step);
    step->write(table, step, cells, at);
}

void write_hex(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    uint64_t number = cell_for(step, cells)->number;
    unsigned count = hex_digit_count(number);
    if (2 + count > step->widest)
        write_any(table, step, cells, at);
    else
        go_on(table, step, cells, format_hex(copy_text(at, step), number, count));
}

void write_hex_in_field(struct table *table, const struct step *step, const struct cell *cells,
                        char *at)
{
    uint64_t number = cell_for(step, cells)->number;
    unsigned count = hex_digit_count(number);
    if (2 + count > step->widest)
        write_any(table, step, cells, at);
    else
        go_on(table, step, cells, format_hex(copy_text(at, step) - count - 2, number, count));
}

void write_count(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    uint64_t number = cell_for(step, cells)->number;
    unsigned count = decimal_digit_count(number);
    if (count > step->widest)
        write_any(table, step, cells, at);
    else
        go_on(table, step, cells,
              format_decimal(copy_text(at, step) - (step->width ? count : 0), number, count));
}

__attribute__((always_inline)) static inline void write_plain(struct table *table,
                                                              const struct step *step,
                                                              const struct cell *cells, char *at,
                                                              bool often_long)
{
    char *name = copy_text(at, step);
    size_t length =
        copy_plain_name(name, cell_for(step, cells)->text, LONGEST_USUAL_NAME, often_long);
    /* A lone dash is not always shown as it is. */
    if (length <= 1 || (step->width && length > step->width)) {
        write_any(table, step, cells, at);
        return;
    }
    if (step->width)
        memset(name + length, ' ', WIDEST_COLUMN);
    go_on(table, step, cells, name + MAX(step->width, length));
}

void write_name(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    write_plain(table, step, cells, at, false);
}

void write_symbol(struct table *table, const struct step *step, const struct cell *cells, char *at)
{
    write_plain(table, step, cells, at, true);
}

/* How many spaces a cell leaves in its field. */
static size_t spare(struct table *table, const struct step *step, size_t width)
{
    if (width <= step->width)
        return step->width - width;
    if (step->width)
        widen(table, step->column, width);
    return 0;
}

static size_t format_number(char text[LONGEST_NUMBER], enum column_kind kind, uint64_t number)
{
    bool negative =
        (kind == COLUMN_SIGNED_HEX || kind == COLUMN_SIGNED_COUNT) && (int64_t)number < 0;
    uint64_t size = negative ? 0 - number : number;
    if (kind == COLUMN_RATIO)
        return (size_t)snprintf(text, LONGEST_NUMBER, "%" PRIu64 ".%04" PRIu64, number / 10000,
                                number % 10000);
    text[0] = '-';
    char *end = kind == COLUMN_HEX || kind == COLUMN_SIGNED_HEX
                    ? format_hex(text + negative, size, hex_digit_count(size))
                    : format_decimal(text + negative, size, decimal_digit_count(size));
    return (size_t)(end - text);
}

__attribute__((noinline)) void write_any(struct table *table, const struct step *step,
                                         const struct cell *cells, char *at)
{
    const struct shown_column *column = &table->selection->shown[step->column];
    struct buffer *out = table->out;
    at = copy_text(at, step);
    if (column->kind >= COLUMN_HEX) {
        char text[LONGEST_NUMBER];
        size_t size = format_number(text, column->kind, cell_for(step, cells)->number);
        go_on(table, step, cells, mempcpy(at - step->width + spare(table, step, size), text, size));
        return;
    }
    out->used = (size_t)(at - out->data);
    size_t width = put_words(table, out, step->column, cell_for(step, cells));
    if (step->with_version)
        width += put_words(table, out, step->column + 1U, &cells[column[1].source]);
    at = memset(buffer_room(out, table->row_room), ' ', WIDEST_COLUMN);
    go_on(table, step, cells, at + spare(table, step, width));
}

static __attribute__((noinline)) void
make_room_and_fill(struct table *table, const struct pattern *pattern, const struct cell *cells)
{
    buffer_make_room(table->out, pattern->room);
    fill_pattern(table, &pattern->key, cells);
}

void fill_pattern(struct table *table, const struct pattern_key *key, const struct cell *cells)
{
    const struct pattern *pattern = (const struct pattern *)key;
    struct buffer *out = table->out;
    table->row_room = pattern->room;
    if (pattern->room >= out->capacity - out->used) {
        make_room_and_fill(table, pattern, cells);
        return;
    }
    const struct step *first = (const struct step *)pattern->steps.data;
    first->write(table, first, cells, out->data + out->used);
}

static void swap_pair(struct pattern_key **pair)
{
    struct pattern_key *first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

static void make_pattern(struct table *table, struct pattern_key **slot, const struct cell *cells)
{
    const struct selection *selection = table->selection;
    if (!*slot)
        *slot = allocate_or_exit(1, sizeof(struct pattern));
    (*slot)->era = table->era;
    for (size_t i = 0; i < selection->declared; i++)
        (*slot)->marks[i] = mark_of(&selection->columns[i], &cells[i]);
    compose_pattern(table, cells, (struct pattern *)*slot);
}

/* The first of a pair is the one that was used last. */
void write_row(struct table *table, const struct cell *cells)
{
    const struct column *columns = table->selection->columns;
    size_t count = table->selection->declared;
    struct pattern_key **pair = pattern_pair(table, columns, count, cells);
    if (!pattern_fits(table, pair[0], columns, count, cells)) {
        if (pair[0] && pair[0]->era == table->era)
            swap_pair(pair);
        if (!pair[0] || !pattern_fits(table, pair[0], columns, count, cells))
            make_pattern(table, pair, cells);
    }
    fill_pattern(table, pair[0], cells);
}

void table_row(struct table *table, const struct cell *cells)
{
    bool holding = !table->streaming && table->selection->format == TABLE_TEXT;
    (holding ? hold_row : write_row)(table, cells);
}
