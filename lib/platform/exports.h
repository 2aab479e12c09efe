/* What releases of CPython and of glibc export, from cpython.tsv and glibc.tsv. */
#ifndef PLATFORM_EXPORTS_H
#define PLATFORM_EXPORTS_H

#include "base/text.h"

struct python {
    unsigned minor;
    bool is_free_threaded;
};

/* The Pythons that a wheel's tags promise to work with. */
struct pythons {
    LIST(struct python) all; /* the oldest first; of the stable ABI, those that are known */
    unsigned stable_since;   /* the minor release whose stable ABI is promised, or 0 */
    bool is_for_any;         /* py3-none */
};

struct pythons pythons_of_tags(struct arena *arena, const char *python_tags, const char *abi_tags);
/* The release that a file such as m.cpython-313t-x86_64-linux-gnu.so is named for; or minor 0. */
struct python python_of_module(const char *file_name);
/* "3.13t" */
const char *python_name(struct arena *arena, struct python python);
bool is_python_symbol(const char *name);
bool is_known_python(struct python python);
/* For a known release. */
bool python_exports(struct python python, const char *symbol);
/* The first known release that exports a symbol, and the first with it in the stable ABI; or 0. */
unsigned first_python_with(const char *symbol);
unsigned first_stable_abi_with(const char *symbol);

/* A symbol of libc or libm. */
struct glibc_symbol {
    char version[16];      /* that they first have it in; empty if they do not have it */
    char earlier_home[32]; /* the library that had it before that; or empty */
};

struct glibc_symbol glibc_symbol(const char *name);

#endif
