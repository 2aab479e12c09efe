/* Reading a table that `eltool cuda-table` wrote: rows of TSV, text or JSON, or the generated C. */
#include <bsd/stdlib.h>
#include <limits.h>
#include <sys/param.h>

#include "base/records.h"
#include "cuda/table.h"

enum column {
    NAME,
    PER_THREAD,
    SINCE,
    SYMBOL,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {"name", "per_thread", "since", "symbol"};

static bool read_label(struct record_reader *reader, struct cuda_table *table, text_list words)
{
    if (words.count < 3)
        return true;
    const char *key = words.items[1], *value = words.items[2], *problem = NULL;
    if (same_text(key, "source:"))
        table->public.source =
            words.count > 3 ? arena_printf(&table->arena, "%s %s", value, words.items[3]) : value;
    else if (same_text(key, "newest-version:"))
        table->public.newest_version = (int)strtonum(value, 0, INT_MAX, &problem);
    else if (same_text(key, "refuses-newer:") && !parse_flag(value, &table->public.refuses_newer))
        problem = "neither yes nor no";
    return !problem || fail(reader->error, ELTOOL_MALFORMED, reader->path,
                            "line %zu: the label %s '%s' is %s", reader->line, key, value, problem);
}

static bool require_identifier(struct record_reader *reader, enum column column)
{
    return require_field(reader, column) &&
           (is_identifier(reader->fields[column]) ||
            reject_record(reader, "its %s, '%s', is not a C identifier", column_names[column],
                          reader->fields[column]));
}

static bool add_row(struct record_reader *reader, struct cuda_table *table)
{
    const char *symbol = reader->fields[SYMBOL];
    bool has_symbol = symbol && *symbol && !same_text(symbol, "-");
    struct eltool_cuda_row row = {.name = reader->fields[NAME],
                                  .symbol = has_symbol ? symbol : NULL};
    long long since;
    if (!require_identifier(reader, NAME) ||
        !read_flag_field(reader, PER_THREAD, &row.per_thread) ||
        !read_number_field(reader, SINCE, INT_MAX, &since) ||
        (has_symbol && !require_identifier(reader, SYMBOL)))
        return false;
    row.since = (int)since;
    list_add(&table->arena, &table->rows, row);
    table->public.newest_version = MAX(table->public.newest_version, row.since);
    return true;
}

static bool add_words(struct record_reader *reader, struct cuda_table *table, text_list words)
{
    /* Text leaves an absent symbol out. */
    if (words.count < COLUMN_COUNT - 1 || (words.count > COLUMN_COUNT && !reader->has_header))
        return reject_record(reader, "a row is a name, yes or no, a version and a symbol, with "
                                     "tabs or spaces between them");
    set_fields(reader, words);
    return add_row(reader, table);
}

static bool names_the_columns(struct arena *arena, text_list words)
{
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (place_of_name(arena, words, column_names[column]) == SIZE_MAX)
            return false;
    return true;
}

static bool read_record(struct record_reader *reader, const char *line, void *table)
{
    if (!line)
        return add_row(reader, table);
    text_list words = split_text(reader->arena, line, " \t", false);
    list_each (word, words)
        *word = unquoted(reader->arena, *word);
    if (!words.count)
        return true;
    if (*words.items[0] == '#')
        return read_label(reader, table, words);
    if (names_the_columns(reader->arena, words)) {
        use_header(reader, words);
        return true;
    }
    /* Any other header leaves the columns in their usual order. */
    return strcasecmp(words.items[0], "name") == 0 || add_words(reader, table, words);
}

/* The rows of CUDA_TABLE_ROWS and of cuda_table_gaps, as the words of a TSV row. */
static text_list words_of_c(struct arena *arena, const char *line)
{
    line += strspn(line, " \t");
    bool is_gap = starts_with(line, "{\"");
    if (!is_gap && !starts_with(line, "X("))
        return (text_list){0};
    text_list words = split_text(arena, line + 2, " \t,\"()}\\", false);
    if (is_gap && words.count == COLUMN_COUNT)
        words.items[SYMBOL] = "-";
    return words;
}

static bool read_c(struct record_reader *reader, struct cuda_table *table)
{
    text_list lines = split_lines(&table->arena, reader->rest);
    list_each (line, lines) {
        text_list words = words_of_c(&table->arena, *line);
        reader->line++;
        if (words.count && !add_words(reader, table, words))
            return false;
    }
    return true;
}

bool read_saved_table(struct cuda_table *table, const char *text, const char *path,
                      struct eltool_error *error)
{
    struct record_reader reader = {.arena = &table->arena,
                                   .error = error,
                                   .path = path,
                                   .record_noun = "a row of the table",
                                   .columns = column_names,
                                   .column_count = COLUMN_COUNT,
                                   .rest = text};
    table->public.source = "saved table";
    table->public.refuses_newer = true;
    bool is_c = strstr(text, "#define CUDA_TABLE_ROWS(X)");
    if (!(is_c ? read_c(&reader, table) : read_records(&reader, read_record, table)))
        return false;
    return table->rows.count || fail(error, ELTOOL_MALFORMED, path, "holds no rows");
}
