/*
 * The put_ functions can add any field to a buffer. write_row, which runs for millions of rows,
 * does without them in three cases: a cell that is remembered, a number that fits, and a plain
 * name. It reserves room for such cells once, and copies in pieces of a fixed size, whose excess
 * the next field covers. The rarer paths are kept out of line, so that the loop has its variables
 * in registers.
 */
#include "output/rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "output/layout.h"
#include "output/numbers.h"

enum {
    SPARE_ROOM = 1024,
    LONGEST_NUMBER = 24
};

static const struct cell *cell_of(const struct field *field, const struct cell *cells)
{
    return (const struct cell *)((const char *)cells + field->cell_offset);
}

/* The spaces that a cell of this width leaves in its field. */
static void put_padding(struct buffer *out, struct field *field, size_t width)
{
    if (width <= field->width)
        put_spaces(out, field->width - width);
    else
        widen(field, width);
}

static void put_lead(struct buffer *out, const struct field *field)
{
    memcpy(buffer_room(out, PIECE_SIZE), field->lead, PIECE_SIZE);
    out->used += field->lead_size;
}

static const char *absent_mark(const struct table *table)
{
    return table->selection->format == TABLE_JSON ? "null" : "-";
}

/* ---- Numbers, which text sets to the right ---- */

static size_t format_number(char text[LONGEST_NUMBER], enum column_kind kind, uint64_t number)
{
    if (kind == COLUMN_RATIO)
        return (size_t)snprintf(text, LONGEST_NUMBER, "%" PRIu64 ".%04" PRIu64, number / 10000,
                                number % 10000);
    bool is_signed = kind == COLUMN_SIGNED_HEX || kind == COLUMN_SIGNED_COUNT;
    size_t size = 0;
    if (is_signed && (int64_t)number < 0) {
        text[size++] = '-';
        number = 0 - number;
    }
    if (is_hex(kind)) {
        size += hex_size(number);
        format_hex(text + size, number);
    } else {
        size += decimal_size(number);
        format_decimal(text + size, number);
    }
    return size;
}

__attribute__((noinline)) static void put_number(struct table *table, struct field *field,
                                                 const struct cell *cell)
{
    struct buffer *out = table->out;
    enum column_kind kind = field->column.kind;
    bool quoted = cell->text && is_hex(kind) && table->selection->format == TABLE_JSON;
    char text[LONGEST_NUMBER];
    size_t size = cell->text ? format_number(text, kind, cell->number) : strlen(absent_mark(table));
    put_lead(out, field);
    if (table->layout->aligned)
        put_padding(out, field, size);
    if (quoted)
        put_char(out, '"');
    put_bytes(out, cell->text ? text : absent_mark(table), size);
    if (quoted)
        put_char(out, '"');
}

/* For a number below its field's limit. In text the spaces after the lead are its padding. */
static inline char *write_usual_number(char *at, const struct field *field, uint64_t number)
{
    size_t size = field->width;
    memcpy(at, field->lead, PIECE_SIZE);
    at += field->lead_size;
    if (is_hex(field->column.kind)) {
        at += size ? size : hex_size(number);
        format_hex(at, number);
    } else {
        at += size ? size : decimal_size(number);
        format_decimal(at, number);
    }
    return at;
}

/* ---- Names, which text sets to the left. The put_ functions give their width. ---- */

static size_t put_decorated(struct buffer *out, const char *text, size_t at_signs, enum style style)
{
    put_style(out, style);
    put_bytes(out, "@@", at_signs);
    size_t width = put_name(out, text);
    put_style(out, STYLE_PLAIN);
    return at_signs + width;
}

static size_t put_text(struct table *table, struct buffer *out, const struct field *field,
                       const struct cell *cell)
{
    const struct shown_column *column = &field->column;
    put_lead(out, field);
    if (!cell->text) {
        put(out, absent_mark(table));
        return 1;
    }
    const char *text = cell_text(table, column->kind, cell->text);
    if (table->selection->format == TABLE_JSON) {
        put_quoted(out, text, SYNTAX_JSON);
        return 0;
    }
    if (column->attached)
        return put_decorated(out, text, 1 + cell->number, STYLE_DIM);
    if (column->kind == COLUMN_WORD && cell->number)
        return put_decorated(out, text, 0, (enum style)cell->number);
    size_t width = put_name(out, text);
    /* In TSV a name must not read as the mark of an absent value. */
    if (width == 1 && !table->layout->aligned && out->data[out->used - 1] == '-') {
        out->used--;
        put(out, "\\x2d");
    }
    return width;
}

/* The multiplier, from the golden ratio, spreads addresses that lie close together. */
static struct remembered *slot_for(const struct field *field, const struct cell *cell)
{
    uint32_t hash = (uint32_t)(uintptr_t)cell->text * 0x9e3779b1;
    return &field->remembered[hash >> (32 - REMEMBERED_BITS)];
}

static inline const struct remembered *recall(const struct field *field, const struct cell *cell)
{
    if (!field->remembered)
        return NULL;
    const struct remembered *slot = slot_for(field, cell);
    return slot->text == cell->text && slot->is_default == (bool)cell->number ? slot : NULL;
}

static inline char *write_remembered(char *at, const struct remembered *slot, size_t size)
{
    memcpy(at, slot->bytes, PIECE_SIZE);
    if (size > PIECE_SIZE)
        memcpy(at + PIECE_SIZE, slot->bytes + PIECE_SIZE, REMEMBERED_SIZE - PIECE_SIZE);
    return at + size;
}

__attribute__((noinline)) static size_t put_and_remember(struct table *table, struct field *field,
                                                         const struct cell *cell)
{
    struct buffer *draft = &table->layout->draft;
    draft->used = 0;
    draft->colored = table->out->colored;
    size_t width = put_text(table, draft, field, cell);
    size_t size = draft->used;
    put_bytes(table->out, draft->data, size);
    if (table->layout->aligned)
        put_padding(draft, field, width);
    if (draft->used <= REMEMBERED_SIZE) {
        struct remembered *slot = slot_for(field, cell);
        *slot = (struct remembered){.text = cell->text,
                                    .size = (uint16_t)size,
                                    .padded_size = (uint16_t)draft->used,
                                    .width = (uint16_t)width,
                                    .is_default = cell->number};
        memcpy(slot->bytes, draft->data, draft->used);
    }
    return width;
}

static size_t put_cell(struct table *table, struct field *field, const struct cell *cell)
{
    if (!field->remembered)
        return put_text(table, table->out, field, cell);
    const struct remembered *slot = recall(field, cell);
    if (!slot)
        return put_and_remember(table, field, cell);
    put_bytes(table->out, slot->bytes, slot->size);
    return slot->width;
}

/* A text and its version share a field. The last field of a row is not padded. */
static void put_words(struct table *table, struct field *field, const struct cell *cells, bool last)
{
    const struct cell *cell = cell_of(field, cells);
    struct field *version = field->version;
    size_t width = put_cell(table, field, cell);
    if (version && cell->text && cell_of(version, cells)->text)
        width += put_cell(table, version, cell_of(version, cells));
    if (!table->layout->aligned)
        return;
    if (!last)
        put_padding(table->out, field, width);
    else if (field->column.repeats)
        widen(field, width);
}

/* For a field without padding. Gives NULL unless the name is plain and its version remembered. */
static inline char *write_usual_name(char *at, const struct field *field, const struct cell *cells)
{
    const struct remembered *version = NULL;
    if (field->version && cell_of(field->version, cells)->text) {
        version = recall(field->version, cell_of(field->version, cells));
        if (!version)
            return NULL;
    }
    const char *name = cell_of(field, cells)->text;
    size_t length = strlen(name);
    memcpy(at, field->lead, PIECE_SIZE);
    at += field->lead_size;
    /* A single letter may be the dash that TSV escapes. */
    if (length <= 1 || length > LONGEST_USUAL_NAME || !copy_plain(at, name, length))
        return NULL;
    at += length;
    return version ? write_remembered(at, version, version->size) : at;
}

/* ---- Rows ---- */

/* The field may have any length, and so goes through the buffer, which may move. */
__attribute__((noinline)) static char *write_any_field(struct table *table, char *at,
                                                       struct field *field,
                                                       const struct cell *cells, bool last)
{
    struct buffer *out = table->out;
    out->used = (size_t)(at - out->data);
    if (is_number(field->column.kind))
        put_number(table, field, cell_of(field, cells));
    else
        put_words(table, field, cells, last);
    return buffer_room(out, table->layout->row_room);
}

__attribute__((always_inline)) static inline char *
write_field(struct table *table, char *at, struct field *field, const struct cell *cells, bool last)
{
    const struct cell *cell = cell_of(field, cells);
    if (field->remembered) {
        const struct remembered *slot = slot_for(field, cell);
        if (slot->text == cell->text)
            return write_remembered(at, slot, last ? slot->size : slot->padded_size);
    } else if (cell->number < field->limit && cell->text) {
        return write_usual_number(at, field, cell->number);
    } else if (field->verbatim && cell->text && (last || !table->layout->aligned)) {
        char *end = write_usual_name(at, field, cells);
        if (end)
            return end;
    }
    return write_any_field(table, at, field, cells, last);
}

/* Text leaves out the absent cells at the end of a row. */
static struct field *last_field(struct layout *layout, const struct cell *cells)
{
    struct field *last = layout->last;
    while (layout->aligned && !cell_of(last, cells)->text && last > layout->fields)
        last--;
    return last;
}

/* Nothing follows the last field, so its text needs no width. */
bool is_known_to_fit(const struct layout *layout, const struct cell *cells)
{
    for (const struct field *field = layout->fields; field <= layout->last; field++) {
        const struct cell *cell = cell_of(field, cells);
        if (is_number(field->column.kind) ? cell->number >= field->limit
                                          : field != layout->last && !recall(field, cell))
            return false;
    }
    return true;
}

void write_row(struct table *table, const struct cell *cells)
{
    struct layout *layout = table->layout;
    struct field *last = last_field(layout, cells);
    /* With some room to spare, a row is rarely split between two writes. */
    char *at = buffer_room(table->out, layout->row_room + SPARE_ROOM);
    for (struct field *field = layout->fields; field < last; field++)
        at = write_field(table, at, field, cells, false);
    at = write_field(table, at, last, cells, true);
    if (table->selection->format == TABLE_JSON)
        *at++ = '}';
    *at++ = '\n';
    table->out->used = (size_t)(at - table->out->data);
}

void write_titles(struct table *table)
{
    struct buffer *out = table->out;
    struct layout *layout = table->layout;
    put_style(out, STYLE_BOLD);
    for (struct field *field = layout->fields; field <= layout->last; field++) {
        const char *name = field->column.name;
        put_lead(out, field);
        if (is_number(field->column.kind))
            put_padding(out, field, strlen(name));
        for (const char *letter = name; *letter; letter++)
            put_char(out, (char)toupper(*letter));
        if (!is_number(field->column.kind) && field != layout->last)
            put_padding(out, field, strlen(name));
        widen(field, strlen(name));
    }
    put_style(out, STYLE_PLAIN);
    put_char(out, '\n');
}
