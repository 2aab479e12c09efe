/* Choosing columns, and a table's start and end. */
#include "output/table.h"

#include "output/escape.h"
#include "output/layout.h"
#include "output/rows.h"
#include "output/text.h"

static bool show(struct selection *selection, const struct column *columns, const char *name,
                 size_t length, bool attached)
{
    for (size_t i = 0; columns[i].name && selection->count < MOST_COLUMNS; i++) {
        if (strlen(columns[i].name) == length && !memcmp(columns[i].name, name, length)) {
            selection->shown[selection->count++] = (struct shown_column){
                columns[i].name, columns[i].kind, columns[i].repeats, i, attached};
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

static void start_streaming(struct table *table)
{
    table->layout = make_layout(table->selection);
    if (!table->held.used)
        return;
    measure_held_rows(table);
    if (table->is_measuring)
        table->held.used = 0;
    else
        write_held_rows(table);
}

void table_put_heading(struct table *table)
{
    if (!table->heading)
        return;
    put_char(table->out, '\n');
    put_styled(table->out, table->heading, STYLE_BOLD);
    put(table->out, ":\n");
    table->heading = NULL;
}

/* Not inline, so that the later rows save no registers for this path. */
__attribute__((noinline)) static void take_early_row(struct table *table, const struct cell *cells)
{
    bool aligned = table->selection->format == TABLE_TEXT;
    if (aligned) {
        table_put_heading(table);
        hold_row(table, cells);
        if (!holds_enough(table))
            return;
    }
    table->is_measuring = aligned && table->remembers;
    start_streaming(table);
    /* Not earlier, for the promise is not about the copies that were held. */
    if (table->remembers)
        start_remembering(table->layout);
    if (!aligned)
        write_row(table, cells);
}

void table_row(struct table *table, const struct cell *cells)
{
    if (table->is_measuring)
        measure_row(table, cells);
    else if (table->layout)
        write_row(table, cells);
    else
        take_early_row(table, cells);
}

void table_remember_cells(struct table *table)
{
    table->remembers = true;
}

bool table_wants_rows_again(struct table *table)
{
    if (!table->is_measuring)
        return false;
    table->is_measuring = false;
    write_titles(table);
    return true;
}

void table_end(struct table *table)
{
    if (table->held.used)
        start_streaming(table);
    free_layout(table->layout);
    table->layout = NULL;
    table->remembers = false;
}

void table_release(struct table *table)
{
    free_layout(table->layout);
    buffer_release(&table->scratch);
    buffer_release(&table->held);
}
