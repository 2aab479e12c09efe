/* Reading a table that `eltool cuda-table` wrote: rows of TSV, text or JSON, or the generated C. */
#include <bsd/stdlib.h>
#include <limits.h>
#include <sys/param.h>

#include "base/json.h"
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
    /* Text leaves an absent symbol out. */
    if (words.count == 3)
        list_add(&table->arena, &words, "-");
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

/* The rows of CUDA_TABLE_ROWS and of cuda_table_gaps, as the words of a TSV row. */
static text_list words_of_c(struct arena *arena, const char *line)
{
    line += strspn(line, " \t");
    bool row = starts_with(line, "X(");
    text_list words = row || starts_with(line, "{\"")
                          ? split_text(arena, line + 2, " \t,\"()}\\", false)
                          : (text_list){0};
    if (words.count == 4) {
        words.items[1] = same_text(words.items[1], "1") ? "yes" : "no";
        words.items[3] = row ? words.items[3] : "-";
    }
    return words;
}

static text_list words_of_json(struct arena *arena, const struct jansson *json, const char *line)
{
    struct json *record = json->parse(line, 0, NULL);
    const char *texts[] = {
        json->string(json->member(record, "name")),
        json->string(json->member(record, "per_thread")),
        json->member(record, "since")
            ? arena_printf(arena, "%lld", json->integer(json->member(record, "since")))
            : NULL,
        json->string(json->member(record, "symbol"))};
    text_list words = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        list_add(arena, &words, texts[i] ? arena_text(arena, texts[i]) : "-");
    if (record)
        json->release(record);
    return words;
}

bool read_saved_table(struct cuda_table *table, const char *text, const char *path,
                      struct eltool_error *error)
{
    text_list lines = split_lines(&table->arena, text);
    table->public.source = "saved table";
    table->public.refuses_newer = true;
    bool is_c = strstr(text, "#define CUDA_TABLE_ROWS(X)");
    struct jansson json = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        text_list words =
            is_c ? words_of_c(&table->arena, line) : split_text(&table->arena, line, " \t", false);
        if (!words.count || strcasecmp(words.items[0], "name") == 0)
            continue;
        if (*words.items[0] == '{' && !json.parse && !open_jansson(&json, error))
            return false;
        if (*words.items[0] == '{' && !(words = words_of_json(&table->arena, &json, line)).count)
            break;
        if (*words.items[0] == '#')
            read_label(table, words);
        else if (!read_row(table, words))
            return fail(error, ELTOOL_MALFORMED, path,
                        "line %zu is not a name, yes or no, a version and a symbol", i + 1);
    }
    return table->rows.count || fail(error, ELTOOL_MALFORMED, path, "holds no rows");
}
