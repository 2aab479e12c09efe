/*
 * An artifact is what is shipped and judged as one: a package, an image, a whole system, or all the
 * other files, folders and archives.
 */
#ifndef ARTIFACT_ARTIFACT_H
#define ARTIFACT_ARTIFACT_H

#include "base/threads.h"
#include "platform/platform.h"

/* A path that is to be checked. */
struct input {
    const char *path;
    const char *host;           /* of the caller's target, or NULL */
    bool is_found;              /* in a folder, and not named */
    bool may_be_any_archive;    /* it was found directly in a folder that was named */
    bool is_only_shipped;       /* part of the artifact, of which only other inputs are checked */
    bool is_of_another_package; /* and is surveyed only as a possible host */
    const char *archive; /* the name or the machines of an archive that holds the file; or NULL */
    bool has_failed;     /* and the caller has been told */
};

typedef LIST(struct input) input_list;

/* What could not be done for one file, while the work on the others goes on. */
struct failure {
    size_t order; /* of its file in the artifact */
    const char *path;
    struct kept_error error;
    int system_error;
};

struct failures {
    struct arena arena;
    LIST(struct failure) all;
    size_t told;
};

/* An error about another file, such as a library, is put after the path. That may be NULL. */
void add_failure(struct failures *failures, size_t order, const char *path,
                 const struct eltool_error *error);
/* False, with the error filled in, once for each failure. */
bool tell_failure(struct failures *failures, struct eltool_error *error);

/* A folder or a package that was named. */
struct spelling {
    const char *real, *given; /* the second with a slash at its end */
    bool is_package;
};

struct artifact {
    struct arena arena;
    const struct package_format *format; /* NULL for files, folders and plain archives */
    const char *package; /* the real path of a package, or of a whole system; or NULL */
    bool is_own_root;
    input_list inputs;

    /* Once the artifact is open. Each thread has a target, with the root and overlays. */
    struct eltool_target *targets[MOST_THREADS];
    bool borrows_target, has_failures;
    text_list side_by_side; /* the package, and what is unpacked into the same folder */
    size_t threads;
    struct platform platform;
    const char *whole_package; /* as it was named, unless only some of its members were */
    struct map named_files, named_folders, named_packages; /* by real paths, and by devices */

    LIST(struct spelling) spellings;

    struct arena listing; /* of the files, which is released once they have been read */
    input_list files;
    text_list folders;        /* that hold the files, each with its slash */
    struct map library_stems; /* the names of the files, up to .so */
    text_list dangling_links; /* that are named as libraries */
};

/* ---- operands.c: which inputs go together ---- */

enum grouping {
    AS_INSTALLED,
    WITHOUT_DEPENDENCIES,
    ALL_TOGETHER, /* the inputs are ELF files of one artifact, wherever they lie */
};

/* The caller sets the members before the arena. */
struct sorting {
    struct eltool_target *target; /* the user's, which is lent to the artifacts that can use it */
    const struct platform *platform;
    struct failures *failures;
    enum grouping grouping;

    struct arena arena;
    input_list packed; /* packages and their members, which are read in turn */
    size_t next_packed, next_wheel;
    struct catalog catalogs[CATALOG_COUNT];
    struct map by_package; /* the artifact of each that has been read */
    /* The plain files, and then the packages whose dependencies may be among the later inputs. */
    LIST(struct artifact *) unsettled;
    size_t next_unsettled, opened;
};

void start_sorting(struct sorting *sorting, input_list inputs);
/* An open artifact, or NULL after the last. Packages that need no other are read only now. */
struct artifact *next_artifact(struct sorting *sorting);
/* Whether the artifact that is open is all that there is. */
bool is_only_artifact(const struct sorting *sorting);
void end_sorting(struct sorting *sorting);

/* ---- artifact.c: its target, platform and files ---- */

/* The mount is that of the artifact's package, or NULL. */
bool open_artifact(struct artifact *artifact, struct sorting *sorting, const struct mount *mount,
                   struct eltool_error *error);
void close_artifact(struct artifact *artifact);

/* Elsewhere a script is often a template, and a program a helper or an input of a test. */
bool is_in_program_folder(const char *path);
/* From the names of the files alone, so before any has been read. */
bool may_ship_library(const struct artifact *artifact, const char *name);
/* From the slash after the folder that was named, or from the name of the package. */
const char *path_below_operand(const struct artifact *artifact, const char *path);
/* Its own root, or all of the root that the user has named. */
bool is_whole_system(const struct artifact *artifact);
/* These take a real path. */
bool lies_in_named_folder(const struct artifact *artifact, const char *real);
bool artifact_holds(const struct artifact *artifact, const char *real, struct file_id id);

/* ---- installation.c: a package with its dependencies ---- */

/* The arena of the result is the caller's to release. NULL if memory has run out. */
struct dependencies *open_dependencies(struct sorting *sorting, struct known_package own);
struct eltool_target *target_with_dependencies(struct artifact *artifact,
                                               const struct eltool_target *users,
                                               struct eltool_error *error);
/* Adds the programs and libraries of the dependencies that are there to the artifact's files. */
void add_possible_hosts(struct artifact *artifact);

/* ---- folders.c ---- */

/* Adds the packages that a folder or an archive yields to those that are to be read. */
void find_packages(struct sorting *sorting, struct input folder);

/* ---- whole_system.c ---- */

/* Whether the folder is a system's root or its /usr, whatever the target. */
bool has_own_loader(const struct root *root, const char *path, struct arena *asker);
/* The path of the system that a folder or an archive is, or NULL. Under a user's root, none is. */
const char *whole_system_in(const struct eltool_target *target, const char *path,
                            struct arena *arena);

/* ---- threads.c ---- */

/* Hands out the indexes in their order, so a task may wait for a task with a lower index. */
typedef void task(void *data, struct eltool_target *target, size_t index);
void on_all_threads(struct artifact *artifact, size_t count, task *work, void *data);

#endif
