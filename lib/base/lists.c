#include "base/lists.h"

/* What may stand between two items in place of a comma. */
#define GAPS " \t\r\n;:|"
#define NO_BREAK_SPACE "\u00a0"

static const char openers[] = "[{(<", closers[] = "]})>";

/* What may stand at either end of an item without being part of it. */
static const char *const paddings[] = {" ", "\t", "\r", "\n", "\"", "'", "`", "“",
                                       "”", "„",  "‘",  "’",  "‚",  "«", "»", NULL};

struct piece {
    const char *start, *end;
};

static size_t length_of(struct piece piece)
{
    return (size_t)(piece.end - piece.start);
}

static bool strip_padding(struct piece *piece)
{
    size_t before = length_of(*piece);
    for (const char *const *padding = paddings; *padding; padding++) {
        size_t size = strlen(*padding);
        if (length_of(*piece) >= size && !memcmp(piece->start, *padding, size))
            piece->start += size;
        if (length_of(*piece) >= size && !memcmp(piece->end - size, *padding, size))
            piece->end -= size;
    }
    return length_of(*piece) < before;
}

static char closer_of(char opener)
{
    const char *known = opener ? strchr(openers, opener) : NULL;
    return (char)(known ? closers[known - openers] : '\0');
}

/* True of [a, b], but not of the glob [lL]ibx.so.[12]. */
static bool is_in_brackets(struct piece piece)
{
    char closer = closer_of(*piece.start);
    size_t depth = 0;
    for (const char *at = piece.start; closer && at < piece.end; at++) {
        depth += *at == *piece.start;
        depth -= *at == closer;
        if (!depth)
            return at + 1 == piece.end;
    }
    return false;
}

static const char *unwrapped(struct arena *arena, const char *text)
{
    struct piece piece = {text, text + strlen(text)};
    while (strip_padding(&piece))
        continue;
    if (is_in_brackets(piece))
        piece = (struct piece){piece.start + 1, piece.end - 1};
    while (strip_padding(&piece))
        continue;
    return arena_copy(arena, piece.start, length_of(piece));
}

/* Text that is copied from a web page has them. */
static const char *without_no_break_spaces(struct arena *arena, const char *text)
{
    char *copy = arena_new(arena, char, strlen(text) + 1), *end = copy;
    while (copy && *text) {
        bool is_space = starts_with(text, NO_BREAK_SPACE);
        *end++ = (char)(is_space ? ' ' : *text);
        text += is_space ? strlen(NO_BREAK_SPACE) : 1;
    }
    return copy ? copy : text;
}

/* What is in the brackets of a glob, such as the colons of [[:digit:]], separates nothing. */
static size_t part_length(const char *text, const char *gaps)
{
    bool in_brackets = false;
    size_t length = 0;
    for (; text[length] && text[length] != ','; length++) {
        if (!in_brackets && strchr(gaps, text[length]))
            break;
        in_brackets = text[length] == '[' || (in_brackets && text[length] != ']');
    }
    return length;
}

/* Splits at commas, and at any of the gaps. */
static text_list parts_of(struct arena *arena, const char *text, const char *gaps)
{
    text_list parts = {0};
    while (*text) {
        size_t length = part_length(text, gaps);
        const char *part = unwrapped(arena, arena_copy(arena, text, length));
        if (*part)
            list_add(arena, &parts, part);
        text += length + !!text[length];
    }
    return parts;
}

/* A comma always ends an item, so lib{a,b}.so would be two halves that match nothing. */
static bool has_comma_between(const char *list, char opener, char closer)
{
    bool is_open = false, has_comma = false;
    for (const char *at = list; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == closer && has_comma)
            return true;
        else if (*at == ',')
            has_comma |= is_open;
        else if (*at == opener || *at == closer)
            is_open = *at == opener;
    }
    return false;
}

static bool brackets_are_sound(const char *list, struct eltool_error *error)
{
    if (closer_of(*list) && !strchr(list, closer_of(*list)))
        return fail(error, ELTOOL_INVALID, NULL,
                    "the %c that starts '%s' is not closed; a list takes one line", *list, list);
    for (size_t i = 0; openers[i]; i++)
        if (has_comma_between(list, openers[i], closers[i]))
            return fail(error, ELTOOL_INVALID, NULL,
                        "'%s' has a comma between %c and %c; write each name in full", list,
                        openers[i], closers[i]);
    return true;
}

static bool split_list(struct arena *arena, const char *value, const char *gaps, text_list *items,
                       struct eltool_error *error)
{
    const char *list = unwrapped(arena, without_no_break_spaces(arena, value));
    *items = parts_of(arena, list, gaps);
    return brackets_are_sound(list, error);
}

bool split_words(struct arena *arena, const char *value, text_list *items,
                 struct eltool_error *error)
{
    return split_list(arena, value, GAPS, items, error);
}

static bool is_whole_library_name(const char *word)
{
    bool is_prefix = word[1] && word[strlen(word) - 1] == '*';
    return !strchr(word, '=') && (is_prefix || strstr(word, ".so"));
}

/* "liba.so libb.so" is two libraries, but "my lib.so" is one. */
static bool is_several_libraries(text_list words)
{
    for (size_t i = 0; i + 1 < words.count; i++)
        if (is_whole_library_name(words.items[i]))
            return true;
    return false;
}

static bool add_libraries(struct arena *arena, const char *item, text_list *globs,
                          struct eltool_error *error)
{
    text_list words = parts_of(arena, item, GAPS);
    if (words.count > 1 && !is_several_libraries(words)) {
        list_add(arena, globs, item);
        return true;
    }
    list_each (word, words) {
        if (words.count > 1 && !is_whole_library_name(*word))
            return fail(error, ELTOOL_INVALID, NULL,
                        "'%s' in '%s' does not look like a library; put commas between libraries, "
                        "and ? for a space in a name",
                        *word, item);
        list_add(arena, globs, *word);
    }
    return true;
}

/* A name may really start with a quote or a bracket, so what is between commas counts as it is. */
static void add_verbatim(struct arena *arena, const char *value, text_list *globs)
{
    text_list items = split_text(arena, value, ",", false);
    list_each (item, items)
        if (strpbrk(*item, GAPS NO_BREAK_SPACE) || !same_text(*item, unwrapped(arena, *item)))
            list_add(arena, globs, *item);
}

bool split_libraries(struct arena *arena, const char *value, text_list *globs,
                     struct eltool_error *error)
{
    text_list items;
    if (!split_list(arena, value, "", &items, error))
        return false;
    list_each (item, items)
        if (!add_libraries(arena, *item, globs, error))
            return false;
    add_verbatim(arena, value, globs);
    return true;
}
