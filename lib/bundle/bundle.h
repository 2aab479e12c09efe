/*
 * A bundle while it is planned. The bundle is a tree of items in memory, which the loader's model
 * can take for a root, so that all is proved before anything is written.
 *
 * A failure is kept in the bundle and stops the work. A fault is an answer: why it would not load.
 */
#ifndef BUNDLE_BUNDLE_H
#define BUNDLE_BUNDLE_H

#include <signal.h>

#include "platform/lacks.h"

/* A library that an item has to find. */
struct wanted {
    const char *name; /* as it is asked for, which may be a path */
    const struct item *library;
    bool is_inherited; /* another item's search path leads to it */
};

/* A folder, a link or a file. */
struct item {
    const char *path; /* absolute, and without links */
    mode_t mode;
    const char *link;
    const char *source, *reason;
    bool is_supplied; /* by the target: seen by the proof, and not written */
    struct item *folder, *first_entry, *next_entry;

    /* Of a file. */
    struct file original;   /* without a file system if it is made for the bundle */
    struct file contents;   /* the original, or what stands for it in the work folder */
    struct item *inode;     /* the first of the hard links to the file */
    bool is_program;        /* and so in the bundle's list of programs */
    const char *written_as; /* of that first link: the first name that has been written */

    /* Of a file in a relocatable folder. */
    LIST(struct wanted) wanted;
    bool is_loaded; /* in some scenario */
    bool is_edited;
};

typedef LIST(struct item *) item_list;

struct tree_of_items {
    struct fs fs; /* first, so that each converts to the other */
    struct root root;
    struct map by_path, by_original;
    item_list all;
};

/* One call of dlopen: for a plugin by the program, or else for a name by the opener. */
struct call {
    const struct item *plugin;
    bool is_global;
    struct file_id opener;
    const char *name, *reason;
};

/* A process that has to be the same in the bundle as at the source. */
struct scenario {
    const struct item *program;
    LIST(struct call) calls;
    size_t host_modules; /* how many at its start another scenario answers for */

    /* Of a program's own scenario, if the program can open plugins. */
    size_t start_modules;
    const struct machine *machine;
};

/* A file that was added, and may be a plugin or a program. */
struct added_file {
    struct item *item;
    bool is_named; /* or else it was found in a folder */
};

struct version_use {
    const char *version, *user;
};

struct named_path {
    const char *path, *user;
};

struct stage {
    const char *folder; /* NULL until it is needed */
    bool is_in_output;  /* which is an empty folder; or else it lies beside that */
    unsigned files;
    sigset_t held; /* the signals that wait until it has been removed */
};

struct bundle {
    struct arena arena;
    struct eltool_bundle public;
    struct eltool_bundle_options options;
    struct eltool_target *source;
    struct platform platform; /* what the target supplies */
    struct eltool_error failure;

    struct tree_of_items items;
    LIST(struct scenario) scenarios;
    item_list programs; /* the ELF files that were named, or that run the scripts */
    LIST(struct added_file) added;
    struct map copies;        /* items by their sources' real paths */
    struct map added_folders; /* the folders that hold added files, by their sources' real paths */
    const char *library_folder; /* of a relocatable folder; NULL before its first library */
    struct map search_lists_by_name;
    LIST(struct search_list *) search_lists;
    struct map damaged; /* the names for dlopen that lead to a malformed library */
    struct map used_globs, noted;
    text_list added_paths; /* the real paths of what --add names */
    LIST(struct named_path) named_paths;
    LIST(struct version_use) supplied_versions;
    struct map newest_versions; /* of those, by family */
    const struct eltool_bundle_note **last_note;
    struct stage stage;
};

#define text_of(bundle, ...) arena_printf(&(bundle)->arena, __VA_ARGS__)

static inline bool has_failed(const struct bundle *bundle)
{
    return bundle->failure.status || bundle->arena.exhausted;
}

/* Nothing has failed, and no fault has been found. */
static inline bool is_sound(const struct bundle *bundle)
{
    return !has_failed(bundle) && bundle->public.loads;
}

/* The source's own name for one of its files. */
static inline const char *own_path(const struct bundle *bundle, const char *path)
{
    return root_strip(&bundle->source->root, path);
}

/* notes.c. The texts are copied, and the same note is made only once. */
__attribute__((format(printf, 5, 6))) void add_note(struct bundle *bundle,
                                                    enum eltool_bundle_note_kind kind,
                                                    const char *subject, const char *advice,
                                                    const char *format, ...);
#define add_fault(bundle, ...) add_note(bundle, ELTOOL_BUNDLE_FAULT, __VA_ARGS__)
#define add_warning(bundle, ...) add_note(bundle, ELTOOL_BUNDLE_WARNING, __VA_ARGS__)
#define add_hint(bundle, subject, ...) \
    add_note(bundle, ELTOOL_BUNDLE_HINT, subject, NULL, __VA_ARGS__)

#endif
