#include "platform/exports.h"

#include <stdio.h>

static const unsigned char cpython_table[] = {
#include "lib/platform/cpython.tsv.inc"
    0};

static const unsigned char glibc_table[] = {
#include "lib/platform/glibc.tsv.inc"
    0};

/* ---- Both tables have two columns, and then symbols ---- */

static const char *first_row(const unsigned char *table)
{
    const char *row = (const char *)table;
    while (*row == '#')
        row = strchr(row, '\n') + 1;
    return row;
}

/* NULL if no row has the symbol. */
static const char *row_with(const unsigned char *table, const char *symbol)
{
    const char *rows = first_row(table), *at = *symbol ? strstr(rows, symbol) : NULL;
    size_t length = strlen(symbol);
    for (; at && !strpbrk(symbol, " \t\n.-"); at = strstr(at + 1, symbol)) {
        if (strchr(" \t", at[-1]) && strchr(" \n", at[length]))
            return (const char *)memrchr(table, '\n', (size_t)(at - (const char *)table)) + 1;
    }
    return NULL;
}

static const char *second_column(const char *row)
{
    return strchr(row, '\t') + 1;
}

struct glibc_symbol glibc_symbol(const char *name)
{
    struct glibc_symbol symbol = {"", ""};
    const char *row = row_with(glibc_table, name);
    if (row)
        sscanf(row, "%15s %31[^-\t]", symbol.version, symbol.earlier_home);
    return symbol;
}

/* ---- CPython ---- */

/* Takes 13t from the start of a text, which has what follows "3" or "3.". */
static struct python take_release(const char **text)
{
    unsigned long minor = strspn(*text, DIGITS) > 2 ? 0 : strtoul(*text, NULL, 10);
    *text += strspn(*text, DIGITS);
    struct python python = {(unsigned)minor, **text == 't'};
    *text += python.is_free_threaded;
    return python;
}

/* The next release in a row's first column. False at its end. */
static bool next_release(const char **row, struct python *python)
{
    *row += **row == ' ';
    if (!starts_with(*row, "3."))
        return false;
    *row += strlen("3.");
    *python = take_release(row);
    return true;
}

static bool row_has(const char *row, struct python wanted)
{
    struct python python;
    while (row && next_release(&row, &python))
        if (python.minor == wanted.minor && python.is_free_threaded == wanted.is_free_threaded)
            return true;
    return false;
}

bool is_known_python(struct python python)
{
    return row_has(first_row(cpython_table), python);
}

bool python_exports(struct python python, const char *symbol)
{
    return row_has(row_with(cpython_table, symbol), python);
}

static unsigned first_release_in(const char *column)
{
    struct python python;
    return column && next_release(&column, &python) ? python.minor : 0;
}

unsigned first_python_with(const char *symbol)
{
    return first_release_in(row_with(cpython_table, symbol));
}

unsigned first_stable_abi_with(const char *symbol)
{
    const char *row = row_with(cpython_table, symbol);
    return first_release_in(row ? second_column(row) : NULL);
}

bool is_python_symbol(const char *name)
{
    return starts_with(name, "Py") || starts_with(name, "_Py");
}

const char *python_name(struct arena *arena, struct python python)
{
    return arena_printf(arena, "3.%u%s", python.minor, python.is_free_threaded ? "t" : "");
}

/* A debug build, whose tag has a d, exports more than the table knows. */
static struct python release_of(const char *text, const char *prefix)
{
    const char *start = strstr(text, prefix);
    if (!start)
        return (struct python){0};
    start += strlen(prefix);
    struct python python = take_release(&start);
    return *start == 'd' ? (struct python){0} : python;
}

struct python python_of_module(const char *file_name)
{
    return release_of(file_name, ".cpython-3");
}

static void add_from(struct pythons *pythons, struct arena *arena, struct python oldest)
{
    size_t count = pythons->all.count;
    struct python python;
    for (const char *row = first_row(cpython_table); next_release(&row, &python);)
        if (python.minor >= oldest.minor && python.is_free_threaded == oldest.is_free_threaded)
            list_add(arena, &pythons->all, python);
    if (pythons->all.count == count)
        list_add(arena, &pythons->all, oldest);
    pythons->stable_since = oldest.minor;
}

struct pythons pythons_of_tags(struct arena *arena, const char *python_tags, const char *abi_tags)
{
    struct pythons pythons = {.is_for_any = same_text(abi_tags, "none") && python_tags &&
                                            strstr(python_tags, "py3")};
    text_list abis = split_text(arena, abi_tags, ".", false),
              names = split_text(arena, python_tags, ".", false);
    struct python oldest = {0};
    list_each (name, names) {
        struct python python = release_of(*name, "cp3");
        if (python.minor && (!oldest.minor || python.minor < oldest.minor))
            oldest = python;
        if (python.minor && same_text(abi_tags, "none"))
            list_add(arena, &pythons.all, python);
    }
    list_each (abi, abis) {
        if (oldest.minor && is_word_of("abi3 abi3t", *abi))
            add_from(&pythons, arena, (struct python){oldest.minor, same_text(*abi, "abi3t")});
        else if (release_of(*abi, "cp3").minor)
            list_add(arena, &pythons.all, release_of(*abi, "cp3"));
    }
    return pythons;
}
