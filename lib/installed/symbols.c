/* The dependency that a deb asks of the users of its libraries: deb-symbols(5) and deb-shlibs(5).
 */
#include <ctype.h>

#include "installed/catalog.h"

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

static const char *rest_of_line(struct arena *arena, const char *text)
{
    return trimmed(arena, arena_copy(arena, text, strcspn(text, "\n")), SPACES);
}

/* " NAME@VERSION LEAST-VERSION [TEMPLATE]". The name stays in the file's text. */
static void add_symbol(struct library_terms *terms, const char *line, struct arena *arena)
{
    const char *name = line + strspn(line, " \t");
    size_t length = strcspn(name, SPACES);
    const char *version = name + length + strspn(name + length, " \t");
    const char *after = version + strcspn(version, SPACES);
    struct symbol_record *record =
        map_record(arena, &terms->symbols, name, length, struct symbol_record);
    if (!record)
        return;
    const char *number = after + strspn(after, " \t");
    *record =
        (struct symbol_record){arena_copy(arena, version, (size_t)(after - version)),
                               isdigit((unsigned char)*number) ? strtoul(number, NULL, 10) : 0};
    if (record->template >= terms->templates.count)
        record->template = 0;
    if (!record->template &&
        (!terms->least_version || compare_as_dpkg(record->least_version, terms->least_version) < 0))
        terms->least_version = record->least_version;
}

static struct library_terms by_symbols(const char *line, const char *soname, struct arena *arena)
{
    struct library_terms terms = {0};
    while (*line && !(starts_with(line, soname) && isblank((unsigned char)line[strlen(soname)])))
        line = next_line(line);
    if (!*line)
        return terms;
    terms.is_known = true;
    list_add(arena, &terms.templates, rest_of_line(arena, line + strlen(soname)));
    for (line = next_line(line); *line && strchr(" \t|*#\n", *line); line = next_line(line)) {
        if (*line == '|')
            list_add(arena, &terms.templates, rest_of_line(arena, line + 1));
        else if (isblank((unsigned char)*line))
            add_symbol(&terms, line, arena);
    }
    return terms;
}

/* shlibs has "libz 1" for libz.so.1, and "libdb 5.3" for libdb-5.3.so. NULL for any other name. */
static const char *shlibs_key(struct arena *arena, const char *soname)
{
    for (size_t i = strlen(soname); i--;)
        if (i && starts_with(soname + i, ".so.") && soname[i + strlen(".so.")])
            return arena_printf(arena, "%.*s %s", (int)i, soname, soname + i + strlen(".so."));
    if (!matches_glob("?*-[0-9]*.so", soname))
        return NULL;
    const char *dash = soname + strlen(soname);
    while (*dash != '-' || !isdigit((unsigned char)dash[1]))
        dash--;
    return arena_printf(arena, "%.*s %.*s", (int)(dash - soname), soname,
                        (int)(strlen(dash + 1) - strlen(".so")), dash + 1);
}

/* "[TYPE:] LIBRARY VERSION DEPENDENCIES". A line for the type deb beats a line without a type. */
static struct library_terms by_shlibs(const char *text, const char *soname, struct arena *arena)
{
    struct library_terms terms = {0};
    const char *key = shlibs_key(arena, soname), *found = NULL;
    text_list lines = split_text(arena, key ? text : NULL, "\n", false);
    list_each (line, lines) {
        text_list words = split_text(arena, *line, SPACES, false);
        size_t first = words.count && same_text(words.items[0], "deb:");
        if (words.count < first + 2 || (found && !first) ||
            !same_text(key, arena_join(arena, words.items[first], " ", words.items[first + 1])))
            continue;
        const char *rest = *line;
        for (size_t i = 0; i < first + 2; i++)
            rest = strstr(rest, words.items[i]) + strlen(words.items[i]);
        found = trimmed(arena, rest, SPACES);
    }
    if ((terms.is_known = found))
        list_add(arena, &terms.templates, found);
    return terms;
}

struct library_terms terms_of(const struct catalog *catalog, const struct known_package *package,
                              const char *soname, struct arena *arena)
{
    const char *symbols = control_file_of(catalog, package, "symbols", arena);
    struct library_terms terms = by_symbols(symbols ? symbols : "", soname, arena);
    return terms.is_known
               ? terms
               : by_shlibs(control_file_of(catalog, package, "shlibs", arena), soname, arena);
}
