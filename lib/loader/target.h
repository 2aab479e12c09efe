/*
 * The system that would load the files, and all that has been learnt about it: what is at each
 * path, each file by inode, and each loader. Processes share this, so a library is read once.
 */
#ifndef LOADER_TARGET_H
#define LOADER_TARGET_H

#include "base/map.h"
#include "base/root.h"
#include "elf/object.h"

/* A file, whatever it is called. */
struct binary {
    struct file_id id;
    mode_t mode;
    struct head head;
    struct object *object;
    struct kept_error failure; /* why there is no object */
    struct references *references;
    struct binary_names *names;
    uint64_t loaded_in;      /* the number of the last process that loaded it as a library */
    struct module *module;   /* in that one */
    struct imports *imports; /* for check: where they were found the first time */
    uint64_t seen_in;        /* the number of the last process that it was checked in */
};

/* What opening a path gives. */
struct candidate {
    const char *path; /* one that the caller can open */
    int failure;      /* an errno value, or 0 if there is a binary */
    struct binary *binary;
};

struct knowledge {
    struct arena arena;
    struct map candidates, binaries, loaders, listings;
    LIST(struct object *) objects;
    LIST(struct span) mappings;
};

struct eltool_target {
    struct arena arena;
    struct root root;
    bool foreign;    /* a root was given, so nothing is assumed from this machine */
    bool maps_files; /* their tables will be read, so map them while they are open anyway */
    bool regular_files;
    const char *cpu_level, *cpu_platform;
    const char *library_path, *preload, *host;
    struct knowledge known;
    struct arena spare;    /* for the next process */
    struct corner *corner; /* its part of the shelf (shelf.h), if it has siblings */
    unsigned open_processes;
    uint64_t opened_processes;
};

/*
 * Resolves and stats a file that the user named, into `resolved`. If it is `regular`, as far as the
 * caller has seen, it may be left open.
 */
bool find_typed_file(const struct root *root, const char *path, bool regular,
                     char resolved[PATH_MAX], struct found_file *file, struct eltool_error *error);

/* Keeps memory bounded over many files. Does nothing while a process is open. */
void target_forget_if_full(struct eltool_target *target);

/* probe.c. Opens the file if need be, and closes it. */
bool read_binary(const struct eltool_target *target, struct binary *binary, struct found_file *file,
                 struct arena *lender, bool short_lived, struct eltool_error *error);
/*
 * False if the machine failed, as against the path: no memory, no descriptors, a bad disk. A path
 * is vouched for if this machine's own ld.so.cache gave it.
 */
bool target_probe(struct eltool_target *target, const char *path, bool vouched,
                  struct candidate *candidate, struct eltool_error *error);
struct binary *target_known_binary(const struct eltool_target *target, struct file_id id);
/* `id` may be NULL. */
bool target_has_folder(const struct eltool_target *target, const char *path, struct file_id *id);
/* These take the target's own name for a file, and give an errno value. */
int target_map(struct eltool_target *target, const char *name, struct span *image);
int target_text(struct eltool_target *target, const char *name, const char **text);

#endif
