/*
 * Filling patterns. This runs for millions of rows, so it writes through a pointer of its own, and
 * copies and pads in strides of a fixed size whose excess the next write covers.
 */
#include <inttypes.h>
#include <stdio.h>

#include "output/pattern.h"
#include "output/plain.h"

/* How many spaces a cell leaves in its field. */
static inline size_t spare(struct table *table, const struct step *step, size_t width)
{
    if (__builtin_expect(width <= step->width, true))
        return step->width - width;
    if (step->width)
        widen(table, step->column, width);
    return 0;
}

static inline char *fill_hex(struct table *table, char *at, const struct step *step,
                             uint64_t number)
{
    unsigned count = hex_digit_count(number);
    return format_hex(at + spare(table, step, 2 + count), number, count);
}

static char *fill_rare_number(struct table *table, char *at, const struct step *step,
                              uint64_t number)
{
    enum column_kind kind = table->selection->shown[step->column].kind;
    if (kind == COLUMN_RATIO) {
        at += spare(table, step, decimal_digit_count(number / 10000) + 5);
        return at + snprintf(at, LONGEST_NUMBER, "%" PRIu64 ".%04" PRIu64, number / 10000,
                             number % 10000);
    }
    if (kind == COLUMN_SIGNED_COUNT) {
        at += spare(table, step, (size_t)snprintf(NULL, 0, "%" PRId64, (int64_t)number));
        return at + snprintf(at, LONGEST_NUMBER, "%" PRId64, (int64_t)number);
    }
    if (kind == COLUMN_HEX)
        return fill_hex(table, at, step, number);
    unsigned count = hex_digit_count(0 - number);
    at += spare(table, step, 3 + count);
    *at = '-';
    return format_hex(at + 1, 0 - number, count);
}

static inline char *pad_after(struct table *table, char *at, const struct step *step, size_t width)
{
    if (!step->width)
        return at;
    memset(at, ' ', WIDEST_COLUMN);
    return at + spare(table, step, width);
}

static __attribute__((noinline)) char *fill_other(struct table *table, char *at,
                                                  const struct pattern *pattern,
                                                  const struct step *step, const struct cell *cells)
{
    const struct shown_column *column = &table->selection->shown[step->column];
    struct buffer *out = table->out;
    if (column->kind >= COLUMN_HEX)
        return fill_rare_number(table, at, step, cells[step->source].number);
    out->used = (size_t)(at - out->data);
    size_t width = put_words(table, out, step->column, &cells[step->source]);
    if (step->with_version)
        width += put_words(table, out, step->column + 1U, &cells[column[1].source]);
    return pad_after(table, buffer_room(out, pattern->room), step, width);
}

/* The usual cells. Gives NULL for any other. */
static inline char *fill_usual(struct table *table, char *at, const struct step *step,
                               const struct cell *cell)
{
    if (step->hole == HOLE_HEX)
        return (int64_t)cell->number >= 0 ? fill_hex(table, at, step, cell->number) : NULL;
    if (step->hole == HOLE_COUNT) {
        unsigned count = decimal_digit_count(cell->number);
        return format_decimal(at + spare(table, step, count), cell->number, count);
    }
    size_t length = step->hole == HOLE_NAME
                        ? copy_plain_name(at, cell->text, LONGEST_USUAL_NAME, step->is_symbol)
                        : 0;
    /* A lone dash is not always shown as it is. */
    return length > 1 ? pad_after(table, at + length, step, length) : NULL;
}

void fill_pattern(struct table *table, const struct pattern_key *key, const struct cell *cells)
{
    const struct pattern *pattern = (const struct pattern *)key;
    const char *text = pattern->text.data;
    char *at = buffer_room(table->out, pattern->room);
    for (const struct step *step = pattern->steps;; step++) {
        size_t size = step->stored_size;
        memcpy(at, text, COPY_STRIDE / 2);
        for (size_t done = COPY_STRIDE / 2; done < size; done += COPY_STRIDE)
            memcpy(at + done, text + done, COPY_STRIDE);
        at += step->text_size;
        text += size;
        if (step->hole == HOLE_NONE)
            break;
        char *end = fill_usual(table, at, step, &cells[step->source]);
        at = end ? end : fill_other(table, at, pattern, step, cells);
    }
    table->out->used = (size_t)(at - table->out->data);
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
        if (!pattern_fits(table, pair[0], columns, count, cells))
            make_pattern(table, pair, cells);
    }
    fill_pattern(table, pair[0], cells);
}

void table_row(struct table *table, const struct cell *cells)
{
    bool holding = !table->streaming && table->selection->format == TABLE_TEXT;
    (holding ? hold_row : write_row)(table, cells);
}
