#include "calls/names.h"

#include <ctype.h>

#include "base/span.h"

/* What follows the function's name and a dot, or NULL. The function may have a version. */
static const char *suffix_after(const char *name, const char *function)
{
    size_t length = strcspn(function, "@");
    return !strncmp(name, function, length) && name[length] == '.' ? name + length + 1 : NULL;
}

static bool starts_with_word(const char *suffix, const char *word)
{
    size_t length = strlen(word);
    return starts_with(suffix, word) && (!suffix[length] || suffix[length] == '.');
}

/* A dot alone proves nothing, for Go has one in every name. */
static bool is_from_optimiser(const char *suffix)
{
    static const char *const words[] = {"constprop", "isra",   "part",        "cold",   "lto_priv",
                                        "llvm",      "__uniq", "specialized", "argprom"};
    for (size_t i = 0; suffix && i < COUNT_OF(words); i++)
        if (starts_with_word(suffix, words[i]))
            return true;
    return false;
}

bool is_clone_of(const char *name, const char *function)
{
    const char *suffix = suffix_after(name, function);
    return is_from_optimiser(suffix) &&
           !memmem(suffix - 1, strnlen(suffix - 1, sizeof(struct stem)), ".cold", strlen(".cold"));
}

bool is_piece_of(const char *name, const char *function)
{
    size_t length = strcspn(function, "@");
    return (!strncmp(name, function, length) && !name[length]) ||
           is_from_optimiser(suffix_after(name, function));
}

bool is_cuda_name(const char *name)
{
    return starts_with(name, "cu") && isupper((unsigned char)name[strspn(name, LOWER_CASE)]);
}

static void cut(char *place, size_t length)
{
    memmove(place, place + length, strlen(place + length) + 1);
}

static bool cut_start(char *text, const char *start)
{
    bool found = starts_with(text, start);
    if (found)
        cut(text, strlen(start));
    return found;
}

static void cut_end(char *text, const char *end)
{
    size_t length = strlen(text), size = strlen(end);
    if (length > size && same_text(text + length - size, end))
        text[length - size] = '\0';
}

/* For a per-thread stream, and for each revision of the prototype. */
static void cut_cuda_marks(char *text)
{
    cut_end(text, "_ptsz");
    cut_end(text, "_ptds");
    char *last = strrchr(text, '_');
    if (last && last[1] == 'v' && last[2] && !last[2 + strspn(last + 2, DIGITS)])
        *last = '\0';
}

/* The marks of a standard, of _FORTIFY_SOURCE, of a 64-bit time_t and of other kinds of numbers. */
static void cut_reserved_marks(char *text)
{
    static const char *const starts[] = {"isoc99_", "isoc23_", "xpg_", "sysv_", "nldbl_"};
    static const char *const ends[] = {"ieee128", "_chk", "_2", "_time64", "_internal", "_finite"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        cut_start(text, starts[i]);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        cut_end(text, ends[i]);
    /* Before glibc 2.33, lstat was __lxstat, which also takes the version of its structure. */
    char *x = text + (*text == 'l' || *text == 'f');
    if (starts_with(x, "xstat") || starts_with(x, "xmknod"))
        cut(x, 1);
}

/* The mark of a 64-bit off_t or time_t can stand within a name, as in readdir64_r. */
static void cut_width(char *text)
{
    char *width = strstr(text, "64");
    /* In strtof64 and expf64 the number names a type. Only lockf has such a letter of its own. */
    if (width && width > text && (width[-1] != 'f' || starts_with(text, "lockf")))
        cut(width, starts_with(width, "64v") ? strlen("64v") : strlen("64"));
}

struct stem stem_of(const char *name)
{
    struct stem stem = {0};
    size_t length = strnlen(name, sizeof stem.text);
    if (length == sizeof stem.text)
        return stem;
    memcpy(stem.text, name, length);
    if (is_cuda_name(stem.text)) {
        cut_cuda_marks(stem.text);
        return stem;
    }
    if (cut_start(stem.text, "__"))
        cut_reserved_marks(stem.text);
    cut_width(stem.text);
    return stem;
}
