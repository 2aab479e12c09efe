/* The exports of an earlier release. */
#ifndef CHECK_BASELINE_BASELINE_H
#define CHECK_BASELINE_BASELINE_H

#include "check/baseline/pairing.h"
#include "elf/object.h"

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
};

struct baseline {
    const char *path;
    bool is_package;
    LIST(struct old_file *) files;
    struct pairing pairing;
};

/* From a file, a tree, a package, or a listing that `eltool symbols` wrote. */
struct baseline *read_baseline(const struct eltool_target_options *options, struct arena *arena,
                               const char *path, struct eltool_error *error);
bool read_exports(struct arena *arena, struct object *object, export_list *exports,
                  struct eltool_error *error);

#endif
