#include "base/text.h"

#include <bsd/string.h>
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/param.h>

text_list split_text(struct arena *arena, const char *text, const char *separators, bool keep_empty)
{
    text_list parts = {0};
    for (bool more = text && *text; more;) {
        size_t length = strcspn(text, separators);
        if (length || keep_empty)
            list_add(arena, &parts, arena_copy(arena, text, length));
        more = text[length];
        text += length + 1;
    }
    return parts;
}

text_list split_lines(struct arena *arena, const char *text)
{
    text_list lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        list_add(arena, &lines, arena_copy(arena, text, length));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return lines;
}

const char *join_texts(struct arena *arena, text_list texts, size_t most)
{
    const char *joined = texts.count ? texts.items[0] : "";
    for (size_t i = 1; i < MIN(texts.count, most); i++)
        joined = arena_printf(arena, "%s, %s", joined, texts.items[i]);
    if (texts.count > most)
        joined = arena_printf(arena, "%s and %zu more", joined, texts.count - most);
    return joined;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_texts(text_list texts)
{
    list_sort(texts, compare_texts);
}

bool is_among_texts(text_list texts, const char *text)
{
    list_each (each, texts)
        if (same_text(*each, text))
            return true;
    return false;
}

bool matches_glob(const char *glob, const char *name)
{
    /* Most names differ in the plain start, and that is far quicker to see. */
    return !strncmp(glob, name, strcspn(glob, "*?[\\")) && fnmatch(glob, name, 0) == 0;
}

bool matches_any(text_list globs, const char *name)
{
    list_each (glob, globs)
        if (matches_glob(*glob, name))
            return true;
    return false;
}

const char *trimmed(struct arena *arena, const char *text, const char *padding)
{
    text += strspn(text, padding);
    size_t length = strlen(text);
    while (length && strchr(padding, text[length - 1]))
        length--;
    return arena_copy(arena, text, length);
}

const char *lower_case(struct arena *arena, const char *text)
{
    char *copy = (char *)arena_text(arena, text);
    for (char *letter = copy; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}

bool is_word_of(const char *words, const char *name)
{
    char glob[NAME_MAX + 1];
    for (size_t length; name && words && *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        strlcpy(glob, words, MIN(length + 1, sizeof glob));
        if (strpbrk(glob, "*?[") ? matches_glob(glob, name) : same_text(glob, name))
            return true;
    }
    return false;
}
