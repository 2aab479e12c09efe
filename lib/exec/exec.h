/*
 * The records of this layer.
 *
 * A plan holds what is the same for every copy of a library: its steps, and each write as a
 * location plus an addend. Loading finds the locations in the live process and then does as the
 * plan says.
 *
 * A group is a namespace. It starts with the copy that the user loads, and grows by each dlopen
 * that one of its copies calls. The copies that one such call adds are a set, and go together.
 */
#ifndef EXEC_EXEC_H
#define EXEC_EXEC_H

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>

#include "eltool_exec.h"
#include "plan/writes.h"

/* Where a symbol is in this process. */
struct location {
    uint64_t value; /* an address, or an offset in a TLS block */
    bool indirect;  /* the address is a resolver's */
    struct eltool_copy *tls_owner;
    /* For the block of a shared library, which has no owner: */
    uint64_t tls_module;
    uint64_t tls_block; /* from the thread pointer, if a relocation needs static TLS */
};

enum {
    LOCATION_ZERO, /* in the copy's own TLS block too */
    LOCATION_BIAS,
    LOCATION_OF_FIRST_IMPORT
};

/* A reference of the library, even to its own symbol. */
struct import {
    const struct reference *reference;
    const char *name;
    const struct version *version;
    Elf64_Sym symbol;
    struct definition predicted;
    Elf64_Sym own;         /* the definition, if the model finds it in the library */
    bool is_own, is_fixed; /* nothing can override a fixed import */
};

typedef LIST(const struct import *) import_list;

struct fixup {
    uint64_t offset, addend;
    uint32_t location;
    enum eltool_action action;
};

/* Where the model binds one library's imports. */
struct bindings {
    module_list providers;
    text_list undefined; /* the names that nothing in the plan's process defines, unless weak */
};

struct eltool_plan {
    struct arena arena;
    atomic_size_t holds;
    const char *path, *full_path;
    struct eltool_target *target;
    struct eltool_process *process;

    /* Only in a plan that the user has opened. */
    int descriptor;
    text_list private_libraries;
    LIST(struct eltool_plan *) cache; /* for the other libraries of its groups */

    /* Filled in on demand, under LOCK_PLANS. */
    struct bindings *bindings; /* by the index of a module */

    /* Likewise, once the library is to be copied. */
    bool is_prepared;
    struct kept_error refusal;
    LIST(struct eltool_step) steps;
    LIST(struct import) imports;
    LIST(struct fixup) fixups;
    uint64_t unwind_records;
};

/* The step that a child is in, which the parent reads after a crash. */
struct progress {
    enum eltool_stage stage;
    size_t object;     /* the module's index in the process */
    uint64_t function; /* an address in the file, or 0 */
    unsigned culprit;  /* the thread that has ended the child, from 1; or 0 */
};

/* A copy, or else a handle of the system's loader. */
struct library {
    struct eltool_copy *copy;
    void *handle;
};

typedef LIST(struct library) library_list;
typedef LIST(struct eltool_copy *) copy_list;

/* A library that was made in memory for the system's loader. */
struct memfd_library {
    void *handle; /* NULL if there is none */
    int descriptor;
};

struct eltool_copy {
    struct link_map link_map; /* whose address is the handle that dlopen gives */
    struct set *set;
    struct eltool_plan *plan;
    struct module *module; /* in the process of its set */
    library_list needs;
    library_list scope; /* the copy and its dependencies, breadth first */
    size_t opens;       /* calls of dlopen, less calls of dlclose */
    text_list names;    /* that dlopen was given for the copy */

    char *start;
    size_t size;
    uint64_t bias;
    struct location *locations; /* only during relocation */
    void *thunks, *lazy_stubs;
    size_t lazy_stubs_size;

    uint64_t tls_module, tls_block; /* as in a location */
    bool wants_static_tls;

    /* Stands for the copy before the system's loader, for static TLS or for a debugger. */
    struct memfd_library proxy;
    struct link_map true_proxy; /* the fields that gdb.c has changed in the proxy's link map */

    bool is_registered;
    atomic_int visitors; /* callbacks of dl_iterate_phdr that are using the copy */
    TAILQ_ENTRY(eltool_copy) link;
};

/* The copy or shared library for one module of a set's process. */
struct part {
    struct library library;
    struct eltool_plan *plan; /* of a copied dependency; held by the set */
    bool is_reached;          /* other than through a copy that was there before */
    bool is_new_copy;
};

struct set {
    struct arena arena;
    struct group *group;
    struct eltool_plan *plan;           /* of the library that was asked for */
    int flags;                          /* of dlopen */
    struct part *parts;                 /* by index in the plan's process */
    copy_list copies;                   /* the new copies, in constructor order */
    LIST(const struct module *) shared; /* each after its dependencies */
    LIST(struct set *) needs;           /* the group's other sets that it binds to */
    LIST(void *) borrowed;              /* handles of their shared libraries that it binds to */
    atomic_size_t references;
    bool is_destructed;
    TAILQ_ENTRY(set) link;
};

struct group {
    struct arena arena;
    atomic_size_t users; /* the owner, the groups that have this group ahead, and hooks */
    atomic_size_t holds; /* the users, and thread-local objects still to be destroyed */
    struct eltool_plan *plan;
    struct map overrides;
    copy_list ahead;
    volatile struct progress *progress; /* may be NULL */
    /* The function that a copy gets in place of libc's, or NULL. */
    void *(*interposer_for)(struct eltool_copy *copy, const char *name);

    /* Under the loader's lock, once the code of a copy has run. */
    TAILQ_HEAD(set_queue, set) sets;
    copy_list global; /* the copies whose scopes make up the global scope */
    atomic_bool is_nodelete, is_ending;
};

#define refuse(error, path, ...) fail(error, ELTOOL_REFUSED, path, __VA_ARGS__)

static inline struct object *object_of(const struct eltool_plan *plan)
{
    return plan->process->file->object;
}

/* Of the load bias. The first step of a prepared plan is the reservation. */
static inline uint64_t alignment_of(const struct eltool_plan *plan)
{
    return plan->steps.items[0].alignment;
}

static inline struct part *part_of(const struct set *set, const struct module *module)
{
    return &set->parts[module->public.index];
}

/* The copy of the library that was asked for. */
static inline struct eltool_copy *root_copy(const struct set *set)
{
    return part_of(set, set->plan->process->file)->library.copy;
}

/* The set that eltool_copy_load has made. */
static inline bool is_first_set(const struct set *set)
{
    return set == TAILQ_FIRST(&set->group->sets);
}

/* A later load counts as part of the step that called dlopen. */
static inline void note_progress(const struct set *set, enum eltool_stage stage,
                                 const struct module *module, uint64_t function)
{
    volatile struct progress *progress = set->group->progress;
    if (progress && is_first_set(set))
        *progress = (struct progress){stage, module->public.index, function, 0};
}

/* A hold keeps the copy and its group mapped. */
static inline void hold_copy(struct eltool_copy *copy)
{
    copy->set->references++;
    copy->set->group->holds++;
}

/* A holder that is a user also keeps the copy's thread-local objects. */
static inline void become_user(struct eltool_copy *copy)
{
    copy->set->group->users++;
}

static inline bool knows_flags(unsigned flags, unsigned known, struct eltool_error *error)
{
    return !(flags & ~known) || fail(error, ELTOOL_INVALID, NULL, "a flag needs a newer libeltool");
}

static inline bool is_tls(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_TLS;
}

static inline struct location location_in(struct eltool_copy *copy, const Elf64_Sym *symbol)
{
    if (is_tls(symbol))
        return (struct location){.value = symbol->st_value, .tls_owner = copy};
    return (struct location){.value =
                                 symbol->st_value + (symbol->st_shndx == SHN_ABS ? 0 : copy->bias),
                             .indirect = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC};
}

static inline uint64_t run_resolver(uint64_t address)
{
    return ((uint64_t(*)(void))address)();
}

/* glibc's handles are its link maps. dlinfo would say so too, but it clears dlerror. */
static inline const struct link_map *link_map_of(const void *handle)
{
    return handle;
}

/* The path is absolute, and keeps the link that the module was found by. */
static inline const char *full_path_of(struct arena *arena, const struct module *module)
{
    const char *path = module->opened_as;
    return *path == '/' ? path : arena_join(arena, module->origin, "/", base_name(path));
}

/* locks.c */
/*
 * Locks are taken in this order, and after the lock of the system's loader. So a thread that holds
 * a lock from this list neither calls the loader nor runs the code of a copy.
 */
enum lock {
    LOCK_COPIES,
    LOCK_HOOKS,
    LOCK_PLANS, /* for questions to a plan's process */
    LOCK_TLS,
    LOCK_COUNT
};

void take_lock(enum lock lock);
void share_lock(enum lock lock);
void drop_lock(enum lock lock);

#endif
