/*
 * Filling patterns. This runs for millions of rows, so it writes through a pointer of its own, and
 * copies and pads in strides of a fixed size whose excess the next write covers.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "output/pattern.h"

static inline char *pad(char *at, size_t count)
{
    enum {
        STRIDE = 16
    };
    size_t done = 0;
    do
        memset(at + done, ' ', STRIDE);
    while ((done += STRIDE) < count);
    return at + count;
}

static inline char *pad_to(struct table *table, char *at, const struct step *step, size_t width)
{
    if (width < step->width)
        return pad(at, step->width - width);
    if (width > step->width && step->width)
        widen(table, step->column, width);
    return at;
}

static inline char *fill_number(struct table *table, char *at, const struct step *step,
                                uint64_t number)
{
    if (step->kind == COLUMN_HEX || (step->kind == COLUMN_SIGNED_HEX && (int64_t)number >= 0))
        return format_hex(pad_to(table, at, step, hex_width(number)), number);
    if (step->kind == COLUMN_COUNT)
        return format_decimal(pad_to(table, at, step, decimal_width(number)), number);
    if (step->kind == COLUMN_RATIO) {
        at = pad_to(table, at, step, decimal_width(number / 10000) + 5);
        return at + snprintf(at, LONGEST_NUMBER, "%" PRIu64 ".%04" PRIu64, number / 10000,
                             number % 10000);
    }
    at = pad_to(table, at, step, 1 + hex_width(0 - number));
    *at = '-';
    return format_hex(at + 1, 0 - number);
}

static inline char *make_room(struct table *table, const struct pattern *pattern)
{
    return buffer_room(table->out, pattern->room);
}

static char *fill_words(struct table *table, char *at, const struct pattern *pattern,
                        const struct step *step, const struct cell *cells)
{
    const struct selection *selection = table->selection;
    const struct cell *cell = &cells[step->source];
    struct buffer *out = table->out;
    out->used = (size_t)(at - out->data);
    bool as_it_is =
        step->kind == COLUMN_SYMBOL && !selection->demangle && selection->format == TABLE_TEXT;
    size_t width = as_it_is ? put_name(out, cell->text) : put_words(table, out, step->column, cell);
    if (step->with_version)
        width += put_words(table, out, step->column + 1U,
                           &cells[selection->shown[step->column + 1].source]);
    return pad_to(table, make_room(table, pattern), step, width);
}

static inline void fill(struct table *table, const struct pattern *pattern,
                        const struct cell *cells)
{
    const char *text = pattern->text.data;
    const struct step *last = pattern->steps + pattern->hole_count;
    char *at = make_room(table, pattern);
    for (const struct step *step = pattern->steps;; step++) {
        size_t size = step->text_size, done = 0;
        do
            memcpy(at + done, text + done, COPY_STRIDE);
        while ((done += COPY_STRIDE) < size);
        at += size;
        text += size;
        if (step == last)
            break;
        at = step->kind >= COLUMN_HEX ? fill_number(table, at, step, cells[step->source].number)
                                      : fill_words(table, at, pattern, step, cells);
    }
    table->out->used = (size_t)(at - table->out->data);
}

static inline uintptr_t key_of(const struct shown_column *column, const struct cell *cells)
{
    uintptr_t address = (uintptr_t)cells[column->source].text;
    return MIN(address, column->key_limit);
}

/* One version is the default of some symbols and not of others, and is then shown differently. */
static inline uint64_t stamp_of(const struct table *table, const struct cell *cells)
{
    const struct shown_column *version = table->selection->version;
    return 2 * table->era + (version ? cells[version->source].number : 0);
}

static inline bool suits(const struct table *table, const struct pattern *pattern,
                         const struct cell *cells)
{
    const struct shown_column *column = table->selection->shown,
                              *end = column + table->selection->count;
    for (const uintptr_t *key = pattern->key; column < end; column++)
        if (*key++ != key_of(column, cells))
            return false;
    return pattern->stamp == stamp_of(table, cells);
}

static __attribute__((noinline)) struct pattern *pattern_for(struct table *table,
                                                             const struct cell *cells)
{
    const struct selection *selection = table->selection;
    uintptr_t key[MOST_COLUMNS];
    uint64_t stamp = stamp_of(table, cells), hash = stamp;
    for (size_t i = 0; i < selection->count; i++)
        hash = hash * 3 + (key[i] = key_of(&selection->shown[i], cells));
    struct pattern **slot =
        &table->patterns[hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PATTERN_BITS)];
    if (*slot && (*slot)->stamp == stamp &&
        !memcmp((*slot)->key, key, selection->count * sizeof *key))
        return *slot;
    if (!*slot)
        *slot = allocate_or_exit(1, sizeof **slot);
    memcpy((*slot)->key, key, selection->count * sizeof *key);
    (*slot)->stamp = stamp;
    compose_pattern(table, cells, *slot);
    return *slot;
}

void write_row(struct table *table, const struct cell *cells)
{
    if (!table->last_pattern || !suits(table, table->last_pattern, cells))
        table->last_pattern = pattern_for(table, cells);
    fill(table, table->last_pattern, cells);
}
