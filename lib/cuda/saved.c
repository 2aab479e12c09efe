/* Reading a table that `eltool cuda-table --format=tsv` wrote. */
#include <bsd/stdlib.h>
#include <limits.h>
#include <sys/param.h>

#include "cuda/table.h"

static bool read_number(const char *text, int *number)
{
    const char *problem;
    *number = (int)strtonum(text, 0, INT_MAX, &problem);
    return !problem;
}

static void read_label(struct cuda_table *table, text_list words)
{
    if (words.count < 3)
        return;
    const char *key = words.items[1], *value = words.items[2];
    if (same_text(key, "source:"))
        table->public.source =
            words.count > 3 ? arena_printf(&table->arena, "%s %s", value, words.items[3]) : value;
    else if (same_text(key, "newest-version:"))
        read_number(value, &table->public.newest_version);
    else if (same_text(key, "refuses-newer:"))
        table->public.refuses_newer = same_text(value, "yes");
}

static bool read_row(struct cuda_table *table, text_list words)
{
    if (words.count != 4)
        return false;
    struct eltool_cuda_row row = {.name = words.items[0],
                                  .per_thread = same_text(words.items[1], "yes"),
                                  .symbol = same_text(words.items[3], "-") ? NULL : words.items[3]};
    if (!is_identifier(row.name) || (!row.per_thread && !same_text(words.items[1], "no")) ||
        !read_number(words.items[2], &row.since) || (row.symbol && !is_identifier(row.symbol)))
        return false;
    list_add(&table->arena, &table->rows, row);
    table->public.newest_version = MAX(table->public.newest_version, row.since);
    return true;
}

bool read_saved_table(struct cuda_table *table, const char *text, const char *path,
                      struct eltool_error *error)
{
    text_list lines = split_lines(&table->arena, text);
    table->public.source = "saved table";
    table->public.refuses_newer = true;
    for (size_t i = 0; i < lines.count; i++) {
        text_list words = split_text(&table->arena, lines.items[i], " \t", false);
        if (!words.count || same_text(words.items[0], "name"))
            continue;
        if (*words.items[0] == '#')
            read_label(table, words);
        else if (!read_row(table, words))
            return fail(error, ELTOOL_MALFORMED, path,
                        "line %zu is not a name, yes or no, a version and a symbol", i + 1);
    }
    return table->rows.count || fail(error, ELTOOL_MALFORMED, path, "holds no rows");
}
