/*
 * What a package may count on by its declarations. A dependency is there if it is named with the
 * package, is an overlay, or is installed in the target, in a release that the package accepts.
 * Nothing is solved for or fetched.
 */
#ifndef PLATFORM_DEPENDENCIES_H
#define PLATFORM_DEPENDENCIES_H

#include <pthread.h>

#include "elf/symbols.h"
#include "installed/catalog.h"
#include "system/loader.h"

enum answer {
    ANSWER_NO,
    ANSWER_UNKNOWN, /* the answer lies with something that is not here */
    ANSWER_YES
};

/* Where packages are looked for, in this order. All artifacts of one run share the catalogs. */
enum {
    NAMED,
    OVERLAID,
    INSTALLED,
    CATALOG_COUNT
};

enum reach {
    NOT_DECLARED,
    AS_ESSENTIAL, /* an essential package, or a dependency of such a package */
    INDIRECTLY,
    OPTIONALLY,
    DIRECTLY
};

/* Another package, as the package in hand sees it. */
struct supplier {
    const struct known_package *package; /* NULL if no package is known to have the library */
    const struct catalog *catalog;
    enum reach reach;
    const struct known_package *via; /* that depends on it */
    bool is_refused; /* for its release or machine, so it only shows what such a package holds */
    bool is_called_by_name; /* by the package in hand, and not by a name that it provides */
    const char *bound;      /* the least release that is declared, or NULL */
};

struct unmet_dependency {
    const struct dependency *dependency;
    const struct known_package *release; /* that the target has in its place */
};

struct dependencies {
    struct arena arena;
    struct known_package own;
    struct catalog *catalogs;
    bool has_root;      /* or else this machine stands in for the target */
    known_list chosen;  /* of the packages that were named */
    text_list ceilings; /* the newest symbol versions that the declarations make sure of */
    struct stand_in stand_in;

    /* Once a question has needed the target's database. The lock guards the catalogs too. */
    pthread_mutex_t lock;
    bool is_resolved;
    struct map releases; /* by name: the packages that replace those of the database */
    struct map own_names, by_package, terms;
    LIST(struct supplier *) suppliers; /* the nearest first */
    LIST(struct unmet_dependency) unmet;
    bool lacks[DIRECTLY + 1]; /* some dependency of that reach is in no catalog */
    bool refuses_any;
};

/* ---- dependencies.c: which packages are there ---- */

/* Opens the file of a named package. Gives whether that could be read. */
typedef bool package_reader(struct catalog *catalog, struct known_package *package);
/* Fills in `chosen` and `ceilings`, for dependencies whose first members have been set. */
void choose_among_named(struct dependencies *dependencies, package_reader *read);
/* Takes the lock, after which the suppliers are known. */
void lock_resolved(struct dependencies *dependencies);
struct supplier supplier_for(const struct dependencies *dependencies, const struct catalog *catalog,
                             const struct known_package *package);
bool is_libc_package(const struct package_format *format, const char *name);

/* ---- suppliers.c: which of them has a library. These may be called on any thread. ---- */

/* A part of the package's own C library, or another library that its format expects of a system. */
bool needs_no_declaration(const struct package_format *format, const struct loader *loader,
                          const char *library);
bool declares_soname(const struct dependencies *dependencies, const char *soname);
/* The nearest package with a library of this name, which is at `path` unless that is NULL. */
struct supplier supplier_of(struct dependencies *dependencies, struct eltool_target *target,
                            const char *name, const char *path);

/* How a dependency that is not here might bring a library that is not found; or NOT_DECLARED. */
enum reach absent_supplier_of(struct dependencies *dependencies, const char *library,
                              bool is_for_plugin);
/* Such a dependency might have a plugin's host, or a script's interpreter. */
bool has_absent_dependency(struct dependencies *dependencies);
bool stand_in_has_library(void *dependencies, const struct loader *loader,
                          const struct binary *library, const char *path);
/* Lasts as long as the dependencies. */
const struct library_terms *terms_of_supplier(struct dependencies *dependencies,
                                              struct supplier supplier, const char *soname);
/* NULL if the terms do not have the symbol. */
const struct symbol_record *record_of_import(const struct library_terms *terms,
                                             const struct symbols *symbols, size_t index);
/* Whether a search path leads from $ORIGIN to where a dependency of this name would be unpacked. */
bool leads_to_dependency(const struct dependencies *dependencies, const char *search_path,
                         struct arena *arena);

#endif
