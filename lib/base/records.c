#include "base/records.h"

#include <bsd/stdlib.h>
#include <stdio.h>

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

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
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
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
        if (json_is_array(value) || json_is_object(value))
            return reject_record(reader, "its %s is an array or an object", key);
        reader->fields[column] = scalar_text(reader, value);
    }
    return true;
}

static bool read_members(struct record_reader *reader, json_t *object)
{
    const struct jansson *json = &reader->json;
    memset(reader->fields, 0, sizeof reader->fields);
    for (void *pair = json->first_pair(object); pair; pair = json->next_pair(object, pair))
        if (!read_member(reader, json->key_of(pair), json->value_of(pair)))
            return false;
    return true;
}

static bool read_object(struct record_reader *reader)
{
    json_error_t outcome;
    if (!reader->json.parse && !open_jansson(&reader->json, reader->error))
        return false;
    json_t *object = reader->json.parse(reader->rest, JSON_DISABLE_EOF_CHECK, &outcome);
    advance(reader, (size_t)outcome.position);
    if (!object)
        return fail(reader->error, ELTOOL_MALFORMED, reader->path, "line %zu is not valid JSON: %s",
                    reader->lines_passed + (*reader->rest || reader->rest[-1] != '\n'),
                    outcome.text);
    bool done = read_members(reader, object);
    reader->json.release(object);
    return done;
}

/* A line of TSV may start with a bracket too, in the name of a file. */
static bool starts_json(const char *line)
{
    const char *start = line + strspn(line, BLANKS);
    if (*start != '{' && *start != '[')
        return false;
    const char *object = start + strspn(start, "[" BLANKS);
    if (*object == '{' && object[1 + strspn(object + 1, BLANKS)] == '"')
        return true;
    const char *tab = start + strcspn(start, "\t" LINE_ENDS);
    return *tab != '\t' || strchr(LINE_ENDS, tab[strspn(tab, BLANKS)]);
}

/* Jansson keeps no positions, so an array is walked here, which gives each element its line. */
static bool read_json(struct record_reader *reader, record_visitor *visit, void *data)
{
    do {
        advance(reader, strspn(reader->rest, BLANKS LINE_ENDS));
        reader->line = reader->lines_passed + 1;
        char next = *reader->rest;
        if (!next)
            return fail(reader->error, ELTOOL_MALFORMED, reader->path,
                        "the JSON array that starts on line %zu is not closed", reader->array_line);
        if (next == '{' && !(read_object(reader) && visit(reader, NULL, data)))
            return false;
        if (next == '[' && !reader->array_line)
            reader->array_line = reader->line;
        else if (next == ']')
            reader->array_line = 0;
        else if (next != '{' && next != ',')
            return reject_record(reader, "an element of the array is not an object");
        advance(reader, next != '{');
    } while (reader->array_line);
    advance(reader, strspn(reader->rest, "," BLANKS));
    return true;
}

/* ---- Lines ---- */

static bool read_line(struct record_reader *reader, record_visitor *visit, void *data)
{
    size_t length = strcspn(reader->rest, LINE_ENDS);
    const char *line = arena_copy(reader->arena, reader->rest, length);
    reader->line = reader->lines_passed + 1;
    advance(reader, length + 1);
    return !line[strspn(line, BLANKS)] || visit(reader, line, data);
}

bool read_records(struct record_reader *reader, record_visitor *visit, void *data)
{
    bool sound = true;
    while (sound && *reader->rest && !reader->arena->exhausted)
        sound = starts_json(reader->rest) ? read_json(reader, visit, data)
                                          : read_line(reader, visit, data);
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

/* Data frames write 4000.0. Three zeros are refused, since 4.000 may also mean four thousand. */
static const char *without_zero_fraction(struct arena *arena, const char *number)
{
    const char *point = strchr(number, '.');
    if (!point || point[1 + strspn(point + 1, "0")] || same_text(point, ".000"))
        return number;
    return arena_copy(arena, number, (size_t)(point - number));
}

bool read_number_field(struct record_reader *reader, size_t column, long long most,
                       long long *number)
{
    const char *text = reader->fields[column], *problem;
    if (!require_field(reader, column))
        return false;
    *number = strtonum(without_zero_fraction(reader->arena, text), 0, most, &problem);
    return !problem ||
           reject_record(reader, "its %s, '%s', is %s; write a whole number such as 4000",
                         reader->columns[column], text, problem);
}

bool parse_flag(const char *text, bool *flag)
{
    *flag = !strcasecmp(text, "yes") || !strcasecmp(text, "true") || same_text(text, "1");
    return *flag || !strcasecmp(text, "no") || !strcasecmp(text, "false") || same_text(text, "0");
}

bool read_flag_field(struct record_reader *reader, size_t column, bool *flag)
{
    return require_field(reader, column) &&
           (parse_flag(reader->fields[column], flag) ||
            reject_record(reader, "its %s, '%s', is neither yes nor no", reader->columns[column],
                          reader->fields[column]));
}
