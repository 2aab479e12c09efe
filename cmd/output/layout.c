#include "output/layout.h"

#include <assert.h>
#include <stdlib.h>

enum {
    WIDEST_COLUMN = 48,
    REMEMBERED_COUNT = 1 << REMEMBERED_BITS
};

static void set_lead(struct field *field, enum table_format format, bool first)
{
    char *end = field->lead;
    /* The name must fit as a key. Then a field of numbers as wide as the name fits too. */
    assert(strlen(field->column.name) + strlen(",\"\":") < sizeof field->lead);
    if (format == TABLE_JSON) {
        end = stpcpy(end, first ? "{\"" : ",\"");
        end = stpcpy(end, field->column.name);
        end = stpcpy(end, "\":");
    } else if (!first) {
        end = stpcpy(end, format == TABLE_TSV ? "\t" : "  ");
    }
    field->lead_size = (size_t)(end - field->lead);
    memset(end, ' ', sizeof field->lead - field->lead_size);
}

/* The numbers below the limit are not negative, and fit the width. 0 admits no number. */
static uint64_t limit_of(enum column_kind kind, size_t width)
{
    size_t prefix = is_hex(kind) ? strlen("0x") : 0;
    uint64_t base = is_hex(kind) ? 16 : 10;
    if (!is_number(kind) || kind == COLUMN_RATIO || width <= prefix)
        return 0;
    uint64_t limit = 1;
    for (size_t size = prefix; size < width && limit <= INT64_MAX / base; size++)
        limit *= base;
    return limit;
}

static bool is_verbatim(const struct shown_column *column, const struct selection *selection)
{
    if (selection->format == TABLE_JSON || column->repeats)
        return false;
    return column->kind == COLUMN_TEXT || (column->kind == COLUMN_SYMBOL && !selection->demangle);
}

static void set_field(struct field *field, const struct shown_column *column,
                      const struct selection *selection, bool first)
{
    enum table_format format = selection->format;
    bool quoted = format == TABLE_JSON && is_hex(column->kind);
    field->column = *column;
    field->cell_offset = column->source * sizeof(struct cell);
    field->verbatim = is_verbatim(column, selection);
    if (!column->attached)
        set_lead(field, format, first);
    if (format != TABLE_TEXT && !quoted)
        field->limit = limit_of(column->kind, SIZE_MAX);
}

struct layout *make_layout(const struct selection *selection)
{
    size_t size = sizeof(struct layout) + selection->count * sizeof(struct field);
    struct layout *layout = allocate_or_exit(1, size);
    layout->aligned = selection->format == TABLE_TEXT;
    layout->row_room = selection->count * REMEMBERED_SIZE + strlen("}\n");
    layout->end = layout->fields + selection->count;
    struct field *next = layout->fields, *versions = layout->end;
    for (size_t i = 0; i < selection->count; i++) {
        const struct shown_column *column = &selection->shown[i];
        struct field *field = column->attached ? --versions : next++;
        set_field(field, column, selection, i == 0);
        layout->row_room += field->verbatim ? LONGEST_USUAL_NAME : 0;
        if (column->attached)
            next[-1].version = field;
    }
    layout->last = next - 1;
    return layout;
}

/* Absent cells are remembered too, so an empty slot has an address that no cell has. */
static void empty_slots(struct field *field)
{
    static const char no_text;
    for (size_t i = 0; i < REMEMBERED_COUNT; i++)
        field->remembered[i].text = &no_text;
}

void start_remembering(struct layout *layout)
{
    for (struct field *field = layout->fields; field < layout->end; field++) {
        if (field->column.repeats) {
            field->remembered = resize_or_exit(NULL, REMEMBERED_COUNT, sizeof *field->remembered);
            empty_slots(field);
        }
    }
}

void free_layout(struct layout *layout)
{
    if (!layout)
        return;
    for (struct field *field = layout->fields; field < layout->end; field++)
        free(field->remembered);
    buffer_release(&layout->draft);
    buffer_release(&layout->nowhere);
    free(layout);
}

void widen(struct field *field, size_t width)
{
    if (width <= field->width || width > WIDEST_COLUMN)
        return;
    field->width = width;
    field->limit = limit_of(field->column.kind, width);
    /* The remembered cells have too little padding now. */
    if (field->remembered)
        empty_slots(field);
}
