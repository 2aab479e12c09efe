/* Comparing, splitting and joining strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <string.h>

#include "base/arena.h"

#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Only glibc has a basename that leaves its argument alone. */
static inline const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline const char *without_dot(const char *path)
{
    while (starts_with(path, "./"))
        path += strlen("./");
    return path;
}

/* How many bytes both start with. */
static inline size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

typedef LIST(const char *) text_list;

/* Splits at any of the separators. Empty parts are kept only on request. */
text_list split_text(struct arena *arena, const char *text, const char *separators,
                     bool keep_empty);
/* At LF, CRLF or CR. Empty lines are kept, so that an index gives the line's number. */
text_list split_lines(struct arena *arena, const char *text);
/* Joins with ", ", and counts those after the first `most`. */
const char *join_texts(struct arena *arena, text_list texts, size_t most);
void sort_texts(text_list texts);
bool is_among_texts(text_list texts, const char *text);
bool matches_glob(const char *glob, const char *name);
bool matches_any(text_list globs, const char *name);
/* Among names or globs with spaces between them. Either text may be NULL. */
bool is_word_of(const char *words, const char *name);
const char *trimmed(struct arena *arena, const char *text, const char *padding);
/* NULL stays NULL. */
const char *lower_case(struct arena *arena, const char *text);

#endif
