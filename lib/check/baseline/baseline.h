/* The exports of an earlier release. */
#ifndef CHECK_BASELINE_BASELINE_H
#define CHECK_BASELINE_BASELINE_H

#include "hardware/fatbin.h"

struct export
{
    const char *name, *version, *type;
    uint64_t size;
    size_t line; /* in a listing, or 0 */
    bool is_default, is_weak;
};

typedef LIST(struct export) export_list;

struct old_file {
    const char *path;
    export_list exports;
    /* A listing does not have these. */
    bool has_entries;
    const char *soname;
    struct map needs;           /* by their names */
    struct map newest_versions; /* by their families */
    struct cuda_needs cuda;
};

/* ---- pairing.c: which old file a new file takes the place of ---- */

/*
 * Both keys are pieces of a path. They start at the file's name or at any slash before it, so
 * a/b/libx.so.1 is found under libx, /libx and /b/libx.
 */
struct pairing {
    struct map by_stem; /* to the files that have the stem, a file for each name */
    struct map by_name; /* to the file */
};

/* libfoo.so.1 for libfoo-8ec1a697.so.1, as auditwheel renames a library that it vendors. */
const char *without_hash(struct arena *arena, const char *name);
/* 6 for libfoo.so.1.2, and for libfoo-8ec1a697.so.1. */
size_t stem_length(const char *name);
/* The slashes in the longest ending that the folders of the two paths have in common. */
uint64_t shared_folders(const char *a, const char *b);

struct pairing index_old_files(struct arena *arena, struct old_file *const *files, size_t count);
/* Of the files with the same stem, that most alike in its folders and then in its name, or NULL. */
struct old_file *find_predecessor(const struct pairing *pairing, const char *path);

/* ---- baseline.c ---- */

struct baseline {
    const char *path;
    bool is_package;
    struct nvidia_table nvidia;
    LIST(struct old_file *) files;
    struct pairing pairing;
};

/* From a file, a tree, a package, or a listing that `eltool symbols` wrote. */
struct baseline *read_baseline(const struct eltool_target_options *options, struct arena *arena,
                               const char *path, struct eltool_error *error);
bool read_exports(struct arena *arena, struct object *object, export_list *exports,
                  struct eltool_error *error);

/* ---- listing.c: a baseline that `eltool symbols` wrote as TSV or JSON ---- */

struct listed_symbol {
    const char *file; /* the listing's own path, if it names no files */
    size_t line;
    struct eltool_symbol symbol;
};

typedef LIST(struct listed_symbol) listed_symbols;

bool read_listing(struct arena *arena, const char *text, const char *path, listed_symbols *rows,
                  struct eltool_error *error);

#endif
