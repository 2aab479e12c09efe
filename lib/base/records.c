#include "base/records.h"

#include <bsd/stdlib.h>
#include <stdio.h>

bool reject_record(struct record_reader *reader, const char *format, ...)
{
    char cause[sizeof reader->error->message];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    return arena_held(reader->arena, reader->path, reader->error) &&
           fail(reader->error, ELTOOL_MALFORMED, reader->path, "line %zu is not %s: %s",
                reader->line, reader->record_noun, cause);
}

/* A line ends with LF, CRLF or CR. */
static void advance(struct record_reader *reader, size_t length)
{
    for (size_t i = 0; i < length && *reader->rest; i++) {
        const char *at = reader->rest++;
        reader->lines_passed += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
}

/* ---- JSON ---- */

static const char *scalar_text(struct record_reader *reader, const json_t *value)
{
    const struct jansson *json = &reader->json;
    if (json_is_integer(value))
        return arena_printf(reader->arena, "%" JSON_INTEGER_FORMAT, json->integer(value));
    if (json_is_real(value))
        return arena_printf(reader->arena, "%.15g", json->real(value));
    return arena_text(reader->arena, json->string(value));
}

static bool read_member(struct record_reader *reader, const char *key, const json_t *value)
{
    for (size_t column = 0; column < reader->column_count; column++) {
        if (strcasecmp(key, reader->columns[column]) != 0)
            continue;
        if (!(reader->fields[column] = scalar_text(reader, value)) && !json_is_null(value))
            return reject_record(reader, "its %s is neither a string nor a number", key);
    }
    return true;
}

static bool read_object(struct record_reader *reader)
{
    const struct jansson *json = &reader->json;
    json_error_t outcome;
    json_t *object = json->parse(reader->rest, JSON_DISABLE_EOF_CHECK, &outcome);
    advance(reader, (size_t)outcome.position);
    if (!object)
        return fail(reader->error, ELTOOL_MALFORMED, reader->path, "line %zu is not valid JSON: %s",
                    reader->lines_passed + (*reader->rest || reader->rest[-1] != '\n'),
                    outcome.text);
    bool done = true;
    memset(reader->fields, 0, sizeof reader->fields);
    for (void *pair = json->first_pair(object); pair && done; pair = json->next_pair(object, pair))
        done = read_member(reader, json->key_of(pair), json->value_of(pair));
    json->release(object);
    return done;
}

/* Goes to the next token, and past that token if it is `mark`. */
static bool passes(struct record_reader *reader, char mark)
{
    advance(reader, strspn(reader->rest, SPACES));
    reader->line = reader->lines_passed + 1;
    bool is_there = *reader->rest == mark;
    advance(reader, is_there);
    return is_there;
}

/* Jansson keeps no positions, so an array is walked here, which gives each element its line. */
static bool read_json(struct record_reader *reader, record_visitor *visit, void *data)
{
    bool is_array = passes(reader, '[');
    while (!passes(reader, '\0') && *reader->rest == '{') {
        if (!read_object(reader) || !visit(reader, NULL, data))
            return false;
        if (is_array && !passes(reader, ','))
            break;
    }
    if (is_array && !*reader->rest)
        return reject_record(reader, "the file ends before its JSON array is closed");
    if (is_array)
        passes(reader, ']');
    return passes(reader, '\0') ||
           reject_record(reader, "JSON must be a series of objects, or a single array of objects");
}

/* ---- Lines ---- */

static bool read_lines(struct record_reader *reader, record_visitor *visit, void *data)
{
    text_list lines = split_lines(reader->arena, reader->rest);
    list_each (line, lines) {
        reader->line++;
        if ((*line)[strspn(*line, SPACES)] && !visit(reader, *line, data))
            return false;
    }
    return true;
}

/* A row of TSV may start with a bracket too, in the name of a file, but a tab follows. */
bool read_records(struct record_reader *reader, record_visitor *visit, void *data)
{
    const char *start = reader->rest + strspn(reader->rest, SPACES);
    bool is_json = (*start == '{' || *start == '[') && start[strcspn(start, "\t\r\n")] != '\t';
    bool sound = is_json
                     ? open_jansson(&reader->json, reader->error) && read_json(reader, visit, data)
                     : read_lines(reader, visit, data);
    return sound && arena_held(reader->arena, reader->path, reader->error);
}

bool is_quoted(const char *cell)
{
    size_t length = strlen(cell);
    return length >= 2 && cell[0] == '"' && cell[length - 1] == '"';
}

const char *unquoted(struct arena *arena, const char *cell)
{
    char *text = is_quoted(cell) ? arena_new(arena, char, strlen(cell)) : NULL;
    if (!text)
        return cell;
    const char *last = cell + strlen(cell) - 1;
    char *end = text;
    for (const char *at = cell + 1; at < last; at++) {
        *end++ = *at;
        at += at[0] == '"' && at[1] == '"';
    }
    return text;
}

size_t place_of_name(struct arena *arena, text_list cells, const char *name)
{
    for (size_t i = cells.count; i--;)
        if (strcasecmp(unquoted(arena, cells.items[i]), name) == 0)
            return i;
    return SIZE_MAX;
}

void use_header(struct record_reader *reader, text_list cells)
{
    reader->has_header = true;
    for (size_t column = 0; column < reader->column_count; column++)
        reader->places[column] = place_of_name(reader->arena, cells, reader->columns[column]);
}

void set_fields(struct record_reader *reader, text_list cells)
{
    for (size_t column = 0; column < reader->column_count; column++) {
        size_t place = reader->has_header ? reader->places[column] : column;
        reader->fields[column] = place < cells.count ? cells.items[place] : NULL;
    }
}

/* ---- Fields ---- */

bool require_field(struct record_reader *reader, size_t column)
{
    return reader->fields[column] || reject_record(reader, "it has no %s", reader->columns[column]);
}

bool read_number_field(struct record_reader *reader, size_t column, long long most,
                       long long *number)
{
    const char *text = reader->fields[column], *problem;
    if (!require_field(reader, column))
        return false;
    *number = strtonum(text, 0, most, &problem);
    return !problem ||
           reject_record(reader, "its %s, '%s', is %s; write a whole number such as 4000",
                         reader->columns[column], text, problem);
}

bool parse_flag(const char *text, bool *flag)
{
    *flag = same_text(text, "yes") || same_text(text, "1");
    return *flag || same_text(text, "no") || same_text(text, "0");
}

bool read_flag_field(struct record_reader *reader, size_t column, bool *flag)
{
    return require_field(reader, column) &&
           (parse_flag(reader->fields[column], flag) ||
            reject_record(reader, "its %s, '%s', is neither yes nor no", reader->columns[column],
                          reader->fields[column]));
}
