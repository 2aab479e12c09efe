/* A baseline that `eltool symbols` wrote as TSV or JSON. */
#include <bsd/stdlib.h>
#include <bsd/vis.h>
#include <ctype.h>

#include "base/json.h"
#include "check/baseline.h"

enum column {
    FILE_NAME,
    NAME,
    VERSION,
    DEFAULT,
    TYPE,
    BIND,
    VISIBILITY,
    SECTION,
    VALUE,
    SIZE,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {
    "file", "name", "version", "default", "type", "bind", "visibility", "section", "value", "size"};

struct listing {
    struct arena *arena;
    struct baseline *baseline;
    struct map files;
    struct jansson json;
    size_t places[COLUMN_COUNT]; /* of each column in a TSV line; a header may change them */
    const char *fields[COLUMN_COUNT];
};

static const char *trimmed(struct arena *arena, const char *text)
{
    size_t length = strlen(text += strspn(text, " "));
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_copy(arena, text, length);
}

static bool read_header(struct listing *listing, text_list cells)
{
    size_t places[COLUMN_COUNT];
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        places[column] = SIZE_MAX;
        for (size_t i = 0; i < cells.count; i++)
            if (strcasecmp(cells.items[i], column_names[column]) == 0)
                places[column] = i;
    }
    if (places[NAME] == SIZE_MAX || places[SIZE] == SIZE_MAX || places[VERSION] == SIZE_MAX)
        return false;
    memcpy(listing->places, places, sizeof places);
    return true;
}

/* Gives false for the header. */
static bool read_tsv(struct listing *listing, const char *line)
{
    text_list cells = split_text(listing->arena, line, "\t", true);
    list_each (cell, cells)
        *cell = trimmed(listing->arena, *cell);
    if (read_header(listing, cells))
        return false;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        const char *cell =
            listing->places[column] < cells.count ? cells.items[listing->places[column]] : "-";
        char *text = same_text(cell, "-") ? NULL : arena_alloc(listing->arena, strlen(cell) + 1, 1);
        listing->fields[column] = text && strunvis(text, cell) >= 0 ? text : NULL;
    }
    return true;
}

static void read_json(struct listing *listing, const char *line)
{
    const struct jansson *json = &listing->json;
    struct json *record = json->parse(line, 0, NULL), *size = json->member(record, "size");
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        listing->fields[column] =
            arena_text(listing->arena, json->string(json->member(record, column_names[column])));
    if (size)
        listing->fields[SIZE] = arena_printf(listing->arena, "%lld", json->integer(size));
    if (record)
        json->release(record);
}

static bool add_row(struct listing *listing, const char *path)
{
    const char *const *fields = listing->fields, *problem = "absent";
    const char *file_name = fields[FILE_NAME] ? fields[FILE_NAME] : path;
    uint64_t size = fields[SIZE] ? (uint64_t)strtonum(fields[SIZE], 0, INT64_MAX, &problem) : 0;
    if (problem || !fields[NAME] || !fields[TYPE] || !fields[BIND] || !fields[SECTION])
        return false;
    struct old_file *file = map_get(&listing->files, file_name);
    if (!file && (file = add_old_file(listing->arena, listing->baseline, file_name)))
        map_add(listing->arena, &listing->files, file->path, file);
    if (file)
        add_export(listing->arena, &file->exports,
                   &(struct eltool_symbol){.name = fields[NAME],
                                           .version = fields[VERSION],
                                           .type = fields[TYPE],
                                           .bind = fields[BIND],
                                           .visibility = fields[VISIBILITY],
                                           .section = fields[SECTION],
                                           .size = size,
                                           .defined = !same_text(fields[SECTION], "UND"),
                                           .default_version = same_text(fields[DEFAULT], "yes")});
    return true;
}

bool read_listing(struct arena *arena, struct baseline *baseline, const char *text,
                  const char *path, struct eltool_error *error)
{
    struct listing listing = {.arena = arena, .baseline = baseline};
    text_list lines = split_lines(arena, text);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        listing.places[column] = column;
    for (size_t i = 0; i < lines.count && !arena->exhausted; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " \t");
        if (*line == '{' && !listing.json.parse && !open_jansson(&listing.json, error))
            return false;
        if (*line == '{')
            read_json(&listing, line);
        else if (!*line || *line == '#' || !read_tsv(&listing, lines.items[i]))
            continue;
        if (!add_row(&listing, path) && !arena->exhausted)
            return fail(error, ELTOOL_MALFORMED, path,
                        "line %zu is not a symbol; a baseline is a library, a folder, or what "
                        "`eltool symbols --format=tsv` writes",
                        i + 1);
    }
    return true;
}
