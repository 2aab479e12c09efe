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
    struct map memos;
    LIST(struct object *) objects;
    LIST(struct span) mappings;
};

struct eltool_target {
    struct arena arena;
    struct root root;
    bool foreign;    /* a root was given, so nothing is assumed from this machine */
    bool maps_files; /* their tables will be read, so map them while they are open anyway */
    const char *cpu_level, *cpu_platform;
    const char *library_path, *preload, *host;
    struct knowledge known;
    unsigned open_processes;
};

/* Resolves and stats a file that the user named, into `resolved`. */
bool find_typed_file(const struct root *root, const char *path, char resolved[PATH_MAX],
                     struct found_file *file, struct eltool_error *error);

/* Keeps memory bounded over many files. Does nothing while a process is open. */
void target_forget_if_full(struct eltool_target *target);

/*
 * Where a higher layer keeps what it has worked out from the target's files alone. It is zeroed
 * when first asked for, and lasts as long as `known`. NULL if memory has run out.
 */
struct memo_key {
    const void *kind; /* the address of something of the caller's own */
    const struct loader *loader;
    const struct binary *binary;
};

void *target_memo(struct eltool_target *target, struct memo_key key, size_t size);

/* probe.c. Opens the file if need be, and closes it. */
bool read_binary(const struct eltool_target *target, struct binary *binary, struct found_file *file,
                 bool short_lived, struct eltool_error *error);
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
