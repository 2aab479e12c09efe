/*
 * One predicted process: a list of loads, which are its start and then each call of dlopen.
 *
 * A failure is kept in the process and stops the work, and process_sound reports it at the
 * public boundary. A problem is an answer: the reason why the real loader would stop.
 */
#ifndef PROCESS_PROCESS_H
#define PROCESS_PROCESS_H

#include <bsd/sys/queue.h>

#include "elf/hash.h"
#include "system/loader.h"

typedef LIST(struct module *) module_list;

/* An object in one process. The facts that hold in every process are in its binary. */
struct module {
    struct eltool_object public; /* first, so that each converts to the other */
    struct binary *binary;
    struct object *object;        /* NULL if the library did not load */
    struct load *load;            /* that added the module */
    struct mapped_object *mapped; /* in a running process */
    const char *opened_as;        /* the path that was tried, with its links */
    struct module *parent;        /* whose search paths are inherited */
    TAILQ_ENTRY(module) order;
    bool placed, expanded;
    bool serves_file;   /* in the local scope of the file's own load */
    bool is_opened;     /* the root of some call of dlopen */
    size_t global_rank; /* the place in the global scope, from 1; or 0 */
    const struct eltool_need **last_need;
    module_list dependencies;

    /* Scratch for walks over the modules. A walk leaves no module marked. */
    bool marked;
    struct {
        struct module *from;
        size_t next;
    } walk;

    const char *origin;
    bool paths_read;
    folder_list rpath, runpath;

    uint64_t tls_module;
    int64_t tls_offset; /* of its block from the thread pointer */
    bool tls_is_static, tls_refused;

    const struct provider *provider;
    bool symbolic;               /* looks in itself first */
    bool has_unversioned_source; /* needs versions from a library without any */
    struct definition *bindings; /* one for each of the binary's references */
};

struct definition {
    struct module *module;
    uint32_t index;
};

/* Everything that a lookup touches for one module, side by side. */
struct provider {
    struct hash_table hash;
    const struct symbols *symbols;
    struct module *module;
};

typedef LIST(struct provider) provider_list;

/* The start of the program, or one call of dlopen. */
struct load {
    struct module *root; /* the program, or the library that dlopen was asked for */
    bool by_dlopen;
    bool global;        /* the local scope then joins the global scope */
    bool may_be_global; /* a running process does not show the flags of its calls */
    bool is_assumed;    /* by the survey of a tree, so its faults are not the file's */
    bool reopens;       /* dlopen has been asked for the root before */

    module_list mapped;      /* in the order of mapping */
    module_list added;       /* the modules that are new to the process, in load order */
    module_list local_scope; /* the root and its dependencies, breadth first */
    size_t global_count;     /* the size of the global scope when the load began */

    /* For binding. */
    provider_list providers; /* the local scope, less the modules that were global */
    module_list relocation_order, constructor_order;
};

/* Why a loader does not take a file. */
struct reason {
    const char *text;
    bool is_sentence;   /* or else the text follows the file's name: "is 32-bit" */
    const char *advice; /* may be NULL or empty */
};

struct problem {
    enum eltool_problem_kind kind;
    bool fatal;
    bool has_general_advice; /* no cause was found */
    struct module *object, *library;
    const char *subject;
    const char *message, *advice; /* if known without further search */
    struct reason refusal;        /* of a bad library */
    const struct version *version;
};

struct static_tls {
    uint64_t modules, startup_modules;
    uint64_t used, alignment;
    uint64_t gap_start, gap_end; /* the largest hole that alignment has left */
    uint64_t capacity, optional_left;
};

/* The host that opens the file, and the host's earlier calls of dlopen. */
struct hosting {
    const char *host; /* NULL if the file is taken to be run */
    bool is_assumed;  /* by the survey of a tree */
    dlopen_list calls;
    text_list launcher_folders; /* this machine's, that a script adds to LD_LIBRARY_PATH */
};

/* A reference that is not weak, and that nothing in its scopes defines. */
struct undefined {
    struct module *user;
    const struct reference *reference;
};

typedef LIST(struct undefined) undefined_list;

/* Of an indirect function in an object that the user does not need itself. */
struct ifunc_import {
    struct module *user, *provider;
    uint32_t symbol;
};

/* The file or the host. */
struct operand {
    struct candidate candidate;
    struct binary own; /* unless the target knows the file */
};

struct eltool_process {
    struct arena arena;
    struct eltool_process_info info;
    struct eltool_target *target;
    struct loader *loader;
    const struct traits *traits;
    const struct rules *rules;
    struct operand file_operand, host_operand;
    struct running *running; /* NULL if the process is a prediction, as a restart is */
    struct map by_mapped;
    unsigned namespace; /* that is being loaded */
    bool is_restart;
    struct map lacked_before; /* by a restart: the symbols that the running process does without */

    LIST(struct load *) loads;
    struct module *program; /* the host, or else the file */
    struct module *file, *interpreter;
    TAILQ_HEAD(module_queue, module) queue; /* with the modules that did not load */
    module_list modules;                    /* the modules of all loads */
    module_list global_scope;
    struct map by_name, by_soname, by_file, missing; /* the first module for each stays */
    bool has_executable_stack;
    struct static_tls tls;

    bool knows_privilege;
    const char *privilege;  /* that puts the loader in secure mode, in words; or NULL */
    folder_list distrusted; /* the folders that secure mode leaves out of the search */
    text_list launcher_folders;
    folder_list library_path, inherited_rpath;
    struct map folder_visits;
    struct map families;         /* what dlopen finds for a list of names, by that list */
    uint64_t probes, root_steps; /* towards their limits */

    provider_list global_providers;
    provider_list possibly_global; /* which come last in each lookup */
    struct map unique;
    uint64_t lookup_work;
    undefined_list undefined;
    LIST(struct ifunc_import) ifunc_imports; /* found along with `undefined` */
    size_t open_loads;                       /* the loads that are ready for lookups */
    bool ordered, bound, knows_undefined;

    LIST(struct problem) problems;
    unsigned diagnoses;
    uint64_t names_read; /* to explain missing symbols */
    struct eltool_error failure;
    const char *failure_advice; /* not yet part of the failure's message */
};

static inline struct module *module_of(const struct eltool_object *object)
{
    return (struct module *)object;
}

static inline const struct eltool_object *public_of(const struct module *module)
{
    return (const struct eltool_object *)module;
}

static inline struct load *last_load(const struct eltool_process *process)
{
    return process->loads.items[process->loads.count - 1];
}

static inline bool has_module(module_list modules, const struct module *wanted)
{
    list_each (module, modules)
        if (*module == wanted)
            return true;
    return false;
}

/* Whether the module's faults count against the file. */
static inline bool is_judged(const struct eltool_process *process, const struct module *module)
{
    return module == process->file || !module->load->is_assumed;
}

static inline bool process_failed(const struct eltool_process *process)
{
    return process->failure.status || process->arena.exhausted ||
           process->target->known.arena.exhausted;
}

#define say(process, ...) arena_printf(&(process)->arena, __VA_ARGS__)

void fail_process(struct eltool_process *process, const struct eltool_error *cause);
/* The file that the failure is about, by the path that this process has for it. */
const char *failure_path(const struct eltool_process *process);
bool process_sound(const struct eltool_process *process, struct eltool_error *error);
/* The same after reading tables. A file that was written to meanwhile is a failure too. */
bool process_answered(struct eltool_process *process, struct eltool_error *error);
void add_problem(struct eltool_process *process, struct problem problem);
void add_start_up_problem(struct eltool_process *process, struct module *module,
                          const char *subject, const char *advice, const char *message);
/* The module that a library is loaded as, or NULL. */
struct module *module_of_binary(const struct eltool_process *process, const struct binary *binary);
/* The reason's text with its advice. */
const char *reason_in_full(struct eltool_process *process, struct reason reason);

#endif
