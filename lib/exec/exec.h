/*
 * A plan holds what is the same for every copy of a library: its steps, and each write as a place
 * plus an addend. Loading finds the places in the live process and then does as the plan says.
 */
#ifndef EXEC_EXEC_H
#define EXEC_EXEC_H

#include <pthread.h>
#include <stdatomic.h>

#include "eltool_exec.h"
#include "plan/writes.h"

/* Where a symbol is in this process. */
struct place {
    uint64_t value; /* an address, or an offset in a TLS block */
    uint64_t tls_module;
    uint64_t tls_block; /* its offset from the thread pointer, if it is static and that is asked */
    bool indirect;      /* the address is a resolver's */
};

enum {
    PLACE_ZERO, /* in the copy's own TLS block too */
    PLACE_BIAS,
    PLACE_OF_FIRST_IMPORT
};

/* One for each of the library's references, those to itself included. */
struct import {
    const struct reference *reference;
    const char *name;
    const struct version *version;
    Elf64_Sym symbol;
    struct definition predicted;
    Elf64_Sym own;         /* its definition, if that is predicted to be the library's */
    bool is_own, is_fixed; /* nothing can override a fixed one */
    void *stand_in;
};

struct fixup {
    uint64_t offset, addend;
    uint32_t place;
    enum eltool_action action;
};

struct eltool_plan {
    struct arena arena;
    atomic_size_t holds;
    const char *path, *full_path;
    int descriptor;
    struct eltool_target *target;
    struct eltool_process *process;

    LIST(struct eltool_step) steps;
    LIST(struct import) imports;
    LIST(struct fixup) fixups;
    uint64_t unwind_records;
    bool stays; /* its copies are never unmapped */
};

/* What a copy is busy with, for whoever finds it dead. */
struct progress {
    unsigned copy;
    enum eltool_stage stage;
    size_t object;     /* its index in the process */
    uint64_t function; /* its address in the file, or 0 */
};

struct eltool_copy {
    struct arena arena;
    atomic_size_t users; /* its owner, the copies that have it ahead, and hooks */
    atomic_size_t holds; /* the users, and thread-local objects still to be destroyed */
    struct eltool_plan *plan;
    LIST(struct eltool_copy *) ahead;
    LIST(const struct module *) dependencies; /* each after those that it needs */
    void **handles;                           /* theirs, by index in the process */

    char *start;
    size_t size;
    uint64_t bias;
    uint64_t tls_module;
    bool listed, unloading;
    TAILQ_ENTRY(eltool_copy) link;
    volatile struct progress *progress; /* may be NULL */
};

#define refuse(error, path, ...) fail(error, ELTOOL_REFUSED, path, __VA_ARGS__)

static inline void note_progress(const struct eltool_copy *copy, enum eltool_stage stage,
                                 const struct module *module, uint64_t function)
{
    if (copy->progress)
        *copy->progress =
            (struct progress){copy->progress->copy, stage, module->public.index, function};
}

static inline bool knows_flags(unsigned flags, unsigned known, struct eltool_error *error)
{
    return !(flags & ~known) || fail(error, ELTOOL_INVALID, NULL, "a flag needs a newer libeltool");
}

static inline bool is_tls(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_TLS;
}

static inline struct place place_in(const struct eltool_copy *copy, const Elf64_Sym *symbol)
{
    if (is_tls(symbol))
        return (struct place){.value = symbol->st_value, .tls_module = copy->tls_module};
    return (struct place){.value =
                              symbol->st_value + (symbol->st_shndx == SHN_ABS ? 0 : copy->bias),
                          .indirect = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC};
}

/* Without a slash, dlopen would search. */
static inline const char *path_for_dlopen(struct arena *arena, const struct eltool_object *library)
{
    return strchr(library->path, '/') ? library->path : arena_printf(arena, "./%s", library->path);
}

/* locks.c. They are taken in this order. Foreign code runs only under a share of the first. */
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

/* prepare.c. Always false. */
bool refuse_for_problem(struct eltool_plan *plan, struct problem *problem,
                        struct eltool_error *error);

/* fixups.c */
bool record_fixups(struct eltool_plan *plan, struct eltool_error *error);
bool apply_fixups(struct eltool_copy *copy, const struct place *places, struct eltool_error *error);

/* dependencies.c */
bool open_dependencies(struct eltool_copy *copy, struct eltool_error *error);
void close_dependencies(struct eltool_copy *copy);

/* bundle.c. Calls `then` while all the dependencies are loaded. */
#define BUNDLE_FOLDER "/proc/self/fd/"
bool open_together(struct eltool_copy *copy, bool (*then)(struct eltool_copy *));

/* imports.c */
bool record_imports(struct eltool_plan *plan, struct eltool_error *error);
bool find_places(struct eltool_copy *copy, const struct eltool_copy_options *options,
                 struct place *places, struct eltool_error *error);
bool refuse_missing(const struct eltool_plan *plan, const struct import *import,
                    struct eltool_error *error);

/* exports.c */
const Elf64_Sym *find_in_plan(struct eltool_plan *plan, struct query query);
/* As dlsym, for NAME or NAME@VERSION. */
bool find_export(struct eltool_plan *plan, const char *name, const Elf64_Sym **symbol,
                 struct eltool_error *error);
uint64_t run_resolver(uint64_t address);

/* copy.c */
struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *options,
                              volatile struct progress *progress, struct eltool_error *error);
void release_copy(struct eltool_copy *copy);
/* Runs its destructors, unless they have run, and leaves it mapped. */
void destruct_copy(struct eltool_copy *copy);

/* registry.c. Listing a copy makes it known to unwinders. */
bool list_copy(struct eltool_copy *copy, struct eltool_error *error);
void unlist_copy(struct eltool_copy *copy);
/* The caller releases it. NULL if the address is in none. */
struct eltool_copy *hold_copy_at(const void *address);
/* What a copy gets for a function of libc that would not know it, or NULL. */
void *stand_in_for(const char *name);

/* tls.c */
struct tls_index {
    uint64_t module, offset;
};

bool add_tls_module(struct eltool_copy *copy, const struct eltool_step *step,
                    struct eltool_error *error);
void remove_tls_module(struct eltool_copy *copy);
void *tls_address(const struct tls_index *index);

/* destructors.c */
int add_thread_destructor(void (*destroy)(void *), void *object, void *owner);
/* Those of the calling thread. */
void run_thread_destructors_of(const struct eltool_copy *copy);
/* For the very end of a thread. */
void release_thread_holds(void);

/* keys.c */
int create_key(pthread_key_t *key, void (*destructor)(void *));
int delete_key(pthread_key_t key);
void delete_keys_of(const struct eltool_copy *copy);

/* descriptor.c. The first word of a TLS descriptor whose second points to a struct tls_index. */
uint64_t tls_descriptor_function(void);

#endif
