/* What differs between two tables: the versions at which a name's answers begin to disagree. */
#include "commands/commands.h"

/* The rows of one name in one table; none if the table lacks the name. */
struct history {
    const struct eltool_cuda_row *const *first, *const *end;
};

static struct history take_name(struct history *rest, const char *name)
{
    struct history history = {rest->first, rest->first};
    while (history.end < rest->end && !strcmp((*history.end)->name, name))
        history.end++;
    rest->first = history.end;
    return history;
}

static bool has_per_thread(struct history history)
{
    return history.first < history.end && history.end[-1]->per_thread;
}

static struct history for_streams(struct history history, bool per_thread)
{
    per_thread &= has_per_thread(history);
    while (history.first < history.end && (*history.first)->per_thread != per_thread)
        history.first++;
    while (history.first < history.end && history.end[-1]->per_thread != per_thread)
        history.end--;
    return history;
}

/* Takes the next row if that starts no later than the other history's next. */
static const struct eltool_cuda_row *next_row(struct history own, struct history other)
{
    bool due = own.first < own.end &&
               (other.first == other.end || (*own.first)->since <= (*other.first)->since);
    return due ? *own.first : NULL;
}

static bool list_changes(struct table *rows, struct history own, struct history other,
                         bool per_thread, const char *change)
{
    const char *symbol = NULL, *other_symbol = NULL;
    bool differs = false;
    own = for_streams(own, per_thread);
    other = for_streams(other, per_thread);
    for (;;) {
        const struct eltool_cuda_row *a = next_row(own, other), *b = next_row(other, own),
                                     *row = a ? a : b;
        if (!row)
            return differs;
        symbol = a ? (*own.first++)->symbol : symbol;
        other_symbol = b ? (*other.first++)->symbol : other_symbol;
        if (!strcmp(symbol ? symbol : "", other_symbol ? other_symbol : ""))
            continue;
        differs = true;
        table_row(rows, (struct cell[]){text_cell(row->name), yes_or_no(per_thread),
                                        number_cell((uint64_t)row->since), text_cell(symbol),
                                        text_cell(other_symbol), text_cell(change)});
    }
}

bool list_cuda_changes(struct table *rows, const struct eltool_cuda_table *table,
                       const struct eltool_cuda_table *other)
{
    struct history own_rest = {table->rows, table->rows + table->row_count};
    struct history other_rest = {other->rows, other->rows + other->row_count};
    bool differs = false;
    while (own_rest.first < own_rest.end || other_rest.first < other_rest.end) {
        bool own_first = other_rest.first == other_rest.end ||
                         (own_rest.first < own_rest.end &&
                          strcmp((*own_rest.first)->name, (*other_rest.first)->name) <= 0);
        const char *name = (*(own_first ? own_rest : other_rest).first)->name;
        struct history a = take_name(&own_rest, name), b = take_name(&other_rest, name);
        const char *change = b.first == b.end ? "added" : a.first == a.end ? "removed" : "changed";
        differs |= list_changes(rows, a, b, false, change);
        if (has_per_thread(a) || has_per_thread(b))
            differs |= list_changes(rows, a, b, true, change);
    }
    return differs;
}
