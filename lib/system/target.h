/*
 * The system that would load the files, and all that has been learnt about it: what is at each
 * path, each file by its identity, and each loader. Processes share this, so a library is read
 * once. None leaves anything here that would not be the same for every other.
 */
#ifndef SYSTEM_TARGET_H
#define SYSTEM_TARGET_H

#include "base/map.h"
#include "path/root.h"
#include "system/binary.h"

struct loader;
struct running;

struct knowledge {
    struct arena arena;
    struct map candidates, binaries, loaders, listings, real_paths, memos;
    LIST(struct object *) objects;
    LIST(struct span) mappings;
    uint64_t object_bytes; /* the most that mapping the objects can take */
    bool is_stale;         /* one of the files has been seen to change */
};

/* A call that the host makes before it opens the file. */
struct dlopen_call {
    const char *name;
    bool global;
    bool is_assumed; /* by the survey of a tree; the user did not ask for it */
};

typedef LIST(struct dlopen_call) dlopen_list;

/* This machine in place of a package's own target, which has only some of its libraries. */
struct stand_in {
    bool (*has_library)(void *data, const struct loader *loader, const struct binary *library,
                        const char *path);
    void *data;
    text_list
        folders; /* that the package's own target searches, whether or not this machine does */
};

struct eltool_target {
    struct arena arena;
    struct eltool_target_options options; /* as they were given */
    text_list overlays;                   /* likewise */
    struct map installed;                 /* the last overlay with each package's name */
    text_list side_by_side;               /* a package, and what is unpacked into the same folder */
    const struct stand_in *stand_in;      /* may be NULL */
    struct running *running;              /* NULL without a pid */
    struct root root;
    bool foreign; /* a root was given, so nothing is assumed from this machine */
    const char *cpu_level, *cpu_platform;
    const char *library_path, *preload, *host;
    const char *inherited_rpath; /* of a program that opens the file, and is not modelled */
    dlopen_list dlopen_calls;
    struct knowledge known;
    uint64_t most_object_bytes;
    unsigned open_processes;
};

/* Whether the user has described both in the same way, but for their hosts. */
bool are_alike(const struct eltool_target *a, const struct eltool_target *b);
/* Tells the user's visitor of progress, if there is a visitor. */
void count_files(const struct eltool_target *target, size_t done, size_t total, bool is_growing);

/*
 * overlays.c. A new target like the original, with these overlays in place of its own, and with
 * another root unless that is NULL. The original may be in use on another thread.
 */
struct eltool_target *copy_target_with(const struct eltool_target *original, const char *root,
                                       text_list overlays, struct eltool_error *error);
/* The first path is a package, which then seems to hold the files of the others too. */
bool install_beside(struct eltool_target *target, text_list paths, struct eltool_error *error);

static inline struct eltool_target *copy_target(const struct eltool_target *original,
                                                struct eltool_error *error)
{
    return copy_target_with(original, NULL, original->overlays, error);
}

/* No process may be open. */
void target_forget(struct eltool_target *target);
/* Keeps memory bounded over many files. Does nothing while a process is open. */
void target_forget_if_due(struct eltool_target *target);

struct memo_key {
    const void *kind; /* the address of something of the caller's own */
    const struct loader *loader;
    const struct binary *binary;
};

/*
 * Where a higher layer keeps what it has worked out from the target's files alone. It is zeroed
 * when first asked for, and lasts as long as `known`. NULL if memory has run out.
 */
void *target_memo(struct eltool_target *target, struct memo_key key, size_t size);

#endif
