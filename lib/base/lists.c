#include "base/lists.h"

#include "base/records.h"

#define PADDING SPACES "\"'"

/* The brackets go from [a, b], but not from the glob [lL]ibx.so.[12]. */
static const char *unwrapped(struct arena *arena, const char *text)
{
    text = trimmed(arena, text, PADDING);
    size_t length = 1, depth = *text == '[';
    for (; depth && text[length]; length++)
        depth = depth + (text[length] == '[') - (text[length] == ']');
    bool is_wrapped = *text == '[' && !depth && !text[length];
    return is_wrapped ? trimmed(arena, arena_copy(arena, text + 1, length - 2), PADDING) : text;
}

static text_list parts_of(struct arena *arena, const char *text, const char *separators)
{
    text_list parts = {0}, pieces = split_text(arena, text, separators, false);
    list_each (piece, pieces) {
        const char *part = unwrapped(arena, *piece);
        if (*part)
            list_add(arena, &parts, part);
    }
    return parts;
}

/* The prefixes are those of Unicode's blocks of punctuation, with its quotes and spaces. */
static bool is_stray_punctuation(const char *at)
{
    return strchr("\"'`{}()<>|:]", *at) || starts_with(at, "\xc2") || starts_with(at, "\xe2\x80") ||
           starts_with(at, "\xe3\x80") || starts_with(at, "\xef\xbc");
}

/* The punctuation of another kind of list would make a glob that matches nothing. */
static bool add_item(struct arena *arena, const char *item, text_list *items,
                     struct eltool_error *error)
{
    size_t depth = 0;
    for (const char *at = item; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' || (depth && *at == ']'))
            depth = *at == '[' ? depth + 1 : depth - 1;
        else if (!depth && is_stray_punctuation(at))
            return fail(error, ELTOOL_INVALID, NULL,
                        "'%s' has stray punctuation; write each name in full, with commas between "
                        "names, and * for punctuation in a name",
                        item);
    }
    list_add(arena, items, item);
    return !depth || fail(error, ELTOOL_INVALID, NULL,
                          "the [ in '%s' is not closed; a list takes one line", item);
}

bool split_words(struct arena *arena, const char *value, text_list *items,
                 struct eltool_error *error)
{
    text_list words = parts_of(arena, unwrapped(arena, value), ",;" SPACES);
    list_each (word, words)
        if (!add_item(arena, *word, items, error))
            return false;
    return true;
}

static bool is_whole_library_name(const char *word)
{
    bool is_prefix = word[1] && word[strlen(word) - 1] == '*';
    return !strchr(word, '=') && (is_prefix || strstr(word, ".so"));
}

/* "liba.so libb.so" is two libraries, but "my lib.so" is a single library. */
static bool add_libraries(struct arena *arena, const char *item, text_list *globs,
                          struct eltool_error *error)
{
    text_list words = parts_of(arena, item, SPACES);
    bool is_several = false;
    for (size_t i = 0; i + 1 < words.count; i++)
        is_several |= is_whole_library_name(words.items[i]);
    if (!is_several)
        return add_item(arena, item, globs, error);
    list_each (word, words)
        if (!is_whole_library_name(*word))
            return fail(error, ELTOOL_INVALID, NULL,
                        "'%s' in '%s' does not look like a library; put commas between libraries, "
                        "and ? for a space in a name",
                        *word, item);
    return split_words(arena, item, globs, error);
}

bool split_libraries(struct arena *arena, const char *value, text_list *globs,
                     struct eltool_error *error)
{
    text_list items = parts_of(arena, unwrapped(arena, value), ",;");
    list_each (item, items)
        if (!add_libraries(arena, *item, globs, error))
            return false;
    return true;
}
