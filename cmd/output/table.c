/* Choosing columns, and a table's start and end. */
#include <stdlib.h>

#include "output/pattern.h"

static bool show(struct selection *selection, const struct column *columns, const char *name,
                 size_t length, bool attached)
{
    for (size_t i = 0; columns[i].name && selection->count < MOST_COLUMNS; i++) {
        if (strlen(columns[i].name) == length && !memcmp(columns[i].name, name, length)) {

            selection->shown[selection->count++] =
                (struct shown_column){columns[i].name, columns[i].kind, columns[i].repeats,

                                      i, attached};
            return true;
        }
    }
    return false;
}

char *select_columns(struct selection *selection, const struct column *columns, const char *names)
{
    selection->columns = columns;
    selection->count = selection->declared = 0;
    selection->keeps_patterns = true;
    for (const struct column *column = columns; column->name; column++) {
        selection->declared++;
        selection->keeps_patterns &= !column->repeats || column->constant;
    }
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

void table_end(struct table *table)
{
    end_text(table);
    if (!table->selection->keeps_patterns || table->selection->format == TABLE_TEXT)
        forget_patterns(table);
}

void table_release(struct table *table)
{
    for (size_t i = 0; i < sizeof table->patterns / sizeof *table->patterns; i++) {
        if (table->patterns[i])
            buffer_release(&((struct pattern *)table->patterns[i])->steps);
        free(table->patterns[i]);
    }
    buffer_release(&table->scratch);
    buffer_release(&table->fixed_text);
    buffer_release(&table->held);
}
