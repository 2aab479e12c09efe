/*
 * One predicted process: the modules that load, in which order, and where their symbols bind.
 *
 * A failure is kept in the process and stops the work, and process_sound reports it at the
 * public boundary. A problem is an answer: the reason why the real loader would stop.
 */
#ifndef LOADER_PROCESS_H
#define LOADER_PROCESS_H

#include <bsd/sys/queue.h>

#include "elf/hash.h"
#include "loader/loader.h"

typedef LIST(struct module *) module_list;

/* An object in one process. What is true of it in every process is in its binary. */
struct module {
    struct eltool_object public; /* first, so that each converts to the other */
    struct binary *binary;
    struct object *object; /* NULL if it did not load */
    const char *opened_as; /* the path that was tried, with its links */
    struct module *parent; /* whose search paths it inherits */
    TAILQ_ENTRY(module) order;
    bool placed, expanded, marked;
    const struct eltool_need **last_need;
    module_list dependencies;
    struct {
        struct module *from;
        size_t next;
    } walk; /* scratch for sorting */

    const char *origin;
    bool paths_read;
    folder_list rpath, runpath;

    uint64_t tls_module;
    int64_t tls_offset; /* of its block from the thread pointer */
    bool tls_is_static, tls_refused;

    const struct provider *provider;
    bool symbolic;               /* looks in itself first */
    struct definition *bindings; /* one for each of the binary's references */
};

struct definition {
    struct module *module;
    uint32_t index;
};

struct problem {
    enum eltool_problem_kind kind;
    bool fatal;
    struct module *object, *library;
    const char *subject;
    const char *message, *advice; /* if known without further search */
    const char *refusal;          /* what is wrong with a bad library */
    const struct version *version;
};

/* Everything that a lookup touches for one module, side by side. */
struct provider {
    struct hash_table hash;
    const struct symbols *symbols;
    struct module *module;
};

/* What glibc sets aside for dlopen, and how much of that it spends on merely going faster. */
enum {
    SPARE_STATIC_TLS = 1664,
    OPTIONAL_STATIC_TLS = 512
};

struct static_tls {
    uint64_t modules, startup_modules;
    uint64_t used, alignment;
    uint64_t gap_start, gap_end; /* the largest hole that alignment has left */
    uint64_t capacity, optional_left;
};

struct eltool_process {
    struct arena arena;
    struct eltool_process_info info;
    struct eltool_target *target;
    struct loader *loader;
    struct binary own_binaries[2]; /* the file and the host, unless the target knows them */

    struct module *program; /* the host, or else the file */
    struct module *file, *interpreter;
    TAILQ_HEAD(module_queue, module) queue;
    module_list loaded;                     /* in the order they are mapped */
    struct map by_name, by_soname, by_file; /* the first module for each stays */
    struct map missing;
    folder_list library_path;
    struct map folder_visits;
    uint64_t probes, earlier_root_steps;
    LIST(struct problem) problems;
    unsigned diagnoses;

    /* In each of these, the host's modules come first. */
    module_list scope, relocation_order, constructor_order;
    size_t host_count, ordered_count;
    bool opening_plugin;
    struct static_tls tls;

    struct provider *providers; /* the scope, ready for lookups */
    struct map unique;
    uint64_t lookup_work;
    bool bound;

    struct eltool_error failure;
};

static inline struct module *module_of(const struct eltool_object *object)
{
    return (struct module *)object;
}

static inline const struct eltool_object *public_of(const struct module *module)
{
    return (const struct eltool_object *)module;
}

static inline bool process_failed(const struct eltool_process *process)
{
    return process->failure.status || process->arena.exhausted ||
           process->target->known.arena.exhausted;
}

/* process.c */
bool process_sound(const struct eltool_process *process, struct eltool_error *error);
void add_problem(struct eltool_process *process, struct problem problem);
/* Brings the relocation and constructor orders up to date with the scope. Binding does so. */
void order_process(struct eltool_process *process);
#define say(process, ...) arena_printf(&(process)->arena, __VA_ARGS__)

/* modules.c */
struct module *new_module(struct eltool_process *process, const char *name,
                          struct module *requester, enum eltool_need_kind kind);
void attach_binary(struct eltool_process *process, struct module *module, const char *path,
                   const char *opened_as, struct binary *binary);
/* While the process is being built: the library that a file is loaded as, or NULL. */
struct module *loaded_as(const struct eltool_process *process, const struct binary *binary);
void place_module(struct eltool_process *process, struct module *module);
void add_need(struct eltool_process *process, struct module *requester, const char *name,
              enum eltool_need_kind kind, struct module *module);
void load_preloads(struct eltool_process *process);
/* Loads all that the placed modules need, breadth first. */
void load_dependencies(struct eltool_process *process);
/* A module and all that it needs, breadth first. */
module_list module_closure(struct eltool_process *process, struct module *module);
/* The folder that $ORIGIN stands for, by this machine's name. */
const char *module_origin(struct eltool_process *process, struct module *module);

/* demands.c. What a loader checks once the modules from `first` on are mapped. */
void check_demands(struct eltool_process *process, size_t first);
/* The level that the module is marked as needing, if the target's processor is below it. */
const char *isa_level_lacking(struct eltool_process *process, const struct module *module);

/* order.c. The sorts leave the first module alone and put dependents before dependencies. */
void sort_depth_first(struct eltool_process *process, module_list modules);
void sort_by_moving(struct eltool_process *process, module_list modules);
/* Appends and unmarks the marked modules that `module` leads to, each after its dependencies. */
void add_after_dependencies(struct eltool_process *process, struct module *module,
                            module_list *list);
module_list reversed(struct eltool_process *process, module_list modules);

/* tls.c */
const Elf64_Phdr *tls_segment(const struct module *module);
void number_tls_modules(struct eltool_process *process, size_t first);
void place_tls_glibc(struct eltool_process *process);
void place_tls_musl(struct eltool_process *process);
/* Gives a module that dlopen loads a block in the spare static TLS. */
void claim_static_tls(struct eltool_process *process, struct module *user, struct module *owner,
                      bool optional);

/* bind.c. Resolves every reference of every module, once. */
bool bind_process(struct eltool_process *process);

/* problems.c */
void word_problem(struct eltool_process *process, struct problem *problem);

/* diagnose.c. NULL if there is no better advice than to install it. */
const char *advise_on_missing_library(struct eltool_process *process, struct module *missing);

#endif
