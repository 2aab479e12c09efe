#include "platform/conventions.h"

#include <ctype.h>

#include "elf/linkage.h"

static const unsigned char table[] = {
#include "lib/platform/conventions.tsv.inc"
    0};

enum column {
    KIND,
    ENTRY,
    USE,
    IMPORT,
    HOST,
    SCOPE,
    LIBRARIES,
    SYMBOLS,
    COLUMN_COUNT
};

static text_list globs_in(struct arena *arena, const char *cell)
{
    return split_text(arena, same_text(cell, "-") ? "" : cell, " ", false);
}

convention_list read_conventions(struct arena *arena)
{
    convention_list conventions = {0};
    text_list lines = split_lines(arena, (const char *)table);
    list_each (line, lines) {
        text_list cells = split_text(arena, **line == '#' ? "" : *line, "\t", false);
        if (cells.count != COLUMN_COUNT)
            continue;
        list_add(arena, &conventions,
                 (struct convention){.kind = cells.items[KIND],
                                     .entries = globs_in(arena, cells.items[ENTRY]),
                                     .imports = globs_in(arena, cells.items[IMPORT]),
                                     .has_common_entry = same_text(cells.items[USE], "common"),
                                     .host_export = cells.items[HOST],
                                     .opens_globally = same_text(cells.items[SCOPE], "global"),
                                     .libraries = globs_in(arena, cells.items[LIBRARIES]),
                                     .symbols = globs_in(arena, cells.items[SYMBOLS])});
    }
    return conventions;
}

bool has_prefix_of(const struct convention *convention, const char *symbol)
{
    const char *glob = convention->symbols.count ? convention->symbols.items[0] : "*";
    return !same_text(glob, "*") && matches_glob(glob, symbol);
}

/* Tcl makes Sqlite of libsqlite3.so. */
static const char *package_name(struct arena *arena, const char *file_name)
{
    const char *start = file_name + (starts_with(file_name, "lib") ? strlen("lib") : 0);
    int length = 0;
    while (isalpha((unsigned char)start[length]))
        length++;
    return length ? arena_printf(arena, "%c%.*s", toupper(*start), length - 1, start + 1) : "-";
}

static const char *with_file_name(struct arena *arena, const char *glob, const char *file_name)
{
    const char *place = strchr(glob, '%');
    if (!place)
        return glob;
    const char *name = place[1] == 'S' ? package_name(arena, file_name)
                                       : arena_copy(arena, file_name, strcspn(file_name, "."));
    return arena_printf(arena, "%.*s%s%s", (int)(place - glob), glob, name, place + 2);
}

/* A library can have 100,000 exports, so the globs are sorted by their first letter. */
struct pattern {
    const struct pattern *next;
    const char *glob;
    const struct convention *convention;
};

struct patterns {
    struct arena *arena;
    struct object *object;
    const char *file_name;
    const struct pattern *by_letter[UCHAR_MAX + 1];
    struct mark best;
};

static void add_patterns(struct patterns *patterns, const struct convention *convention,
                         text_list globs)
{
    list_each (each, globs) {
        const char *glob = with_file_name(patterns->arena, *each, patterns->file_name),
                   *second = strchr(*each, '+');
        if (second && !object_exports(patterns->object, second + 1, patterns->arena))
            continue;
        glob = second ? arena_copy(patterns->arena, glob, strcspn(glob, "+")) : glob;
        const struct pattern **first = &patterns->by_letter[(unsigned char)*glob];
        struct pattern *pattern = arena_new(patterns->arena, struct pattern, 1);
        if (!pattern)
            return;
        *pattern = (struct pattern){*first, glob, convention};
        *first = pattern;
    }
}

static void match_symbol(struct patterns *patterns, const char *name)
{
    for (const struct pattern *pattern = patterns->by_letter[(unsigned char)*name]; pattern;
         pattern = pattern->next) {
        const struct convention *best = patterns->best.convention;
        if ((!best || pattern->convention < best) && strnlen(name, PATH_MAX) < PATH_MAX &&
            matches_glob(pattern->glob, name))
            patterns->best = (struct mark){pattern->convention, .symbol = name};
    }
}

/* A host has the entry points of its built-in plugins. */
static bool is_host(struct object *object, const struct convention *convention, struct arena *arena)
{
    return object_exports(object, convention->host_export, arena);
}

static bool uses_host(const struct object *object, const struct convention *convention)
{
    for (uint32_t index = 0; (index = next_import(object, index));)
        if (has_prefix_of(convention, symbol_name(object->symbols, index)))
            return true;
    return false;
}

static struct mark find_entry(convention_list conventions, struct object *object,
                              struct patterns patterns)
{
    const struct symbols *symbols = object->symbols;
    list_each (convention, conventions)
        if (!is_host(object, convention, patterns.arena))
            add_patterns(&patterns, convention, convention->entries);
    for (uint32_t i = first_hashed(object->hash); i < symbols->count; i++)
        if (symbol_is_export(&symbols->entries[i]))
            match_symbol(&patterns, symbol_name(symbols, i));
    const struct convention *best = patterns.best.convention;
    bool is_doubtful = best && best->has_common_entry && object->dynamic.soname;
    return is_doubtful && !uses_host(object, best) ? (struct mark){0} : patterns.best;
}

static struct mark find_import(convention_list conventions, const struct object *object,
                               struct patterns patterns)
{
    list_each (convention, conventions)
        add_patterns(&patterns, convention, convention->imports);
    for (uint32_t index = 0; (index = next_import(object, index));)
        match_symbol(&patterns, symbol_name(object->symbols, index));
    patterns.best.is_import = true;
    return patterns.best;
}

struct mark find_mark(convention_list conventions, struct object *object, const char *file_name,
                      struct arena *arena)
{
    struct patterns none = {arena, object, .file_name = file_name};
    struct mark mark = find_entry(conventions, object, none);
    return mark.convention ? mark : find_import(conventions, object, none);
}
