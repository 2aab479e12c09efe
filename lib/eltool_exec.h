/*
 * Carrying the plan out: private copies of a library, hooks, and a child to run code in. Unlike
 * the rest of libeltool, this runs the code of the files it is given. See eltool_exec(3).
 *
 * It works on x86-64 with glibc, and elsewhere fails with ELTOOL_UNSUPPORTED. The rules of eltool.h
 * apply, except that any thread may use any of these handles at any time.
 */
#ifndef ELTOOL_EXEC_H
#define ELTOOL_EXEC_H

#include "eltool.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A library, ready to be loaded any number of times ---- */

struct eltool_plan;

struct eltool_plan_options {
    size_t size;
    const char *library_path; /* as LD_LIBRARY_PATH */
    /* Globs for the libraries of which each copy gets its own too. The list ends with NULL. */
    const char *const *private_libraries;
};

/* Runs no code. A library that could never work as a copy is ELTOOL_REFUSED. */
struct eltool_plan *eltool_plan_open(const char *path, const struct eltool_plan_options *options,
                                     struct eltool_error *error);
/* The plan's copies stay usable. */
void eltool_plan_close(struct eltool_plan *plan);

/* ---- Private copies ---- */

struct eltool_copy;

/* The caller allocates this record, so it will never grow. */
struct eltool_override {
    const char *name;
    void *address;
};

struct eltool_copy_options {
    size_t size;
    struct eltool_copy *const *ahead; /* searched before all shared libraries */
    size_t ahead_count;
    const struct eltool_override *overrides; /* an override wins over every definition */
    size_t override_count;
};

/* Starts a group: a library that the copy opens, and that binds to the copy, is copied too. */
struct eltool_copy *eltool_copy_load(struct eltool_plan *plan,
                                     const struct eltool_copy_options *options,
                                     struct eltool_error *error);
/* Unloads the copy's whole group, once no other copy, hook or thread needs the group. */
void eltool_copy_unload(struct eltool_copy *copy);
/* The load bias, which is added to the addresses in the file. */
uintptr_t eltool_copy_bias(const struct eltool_copy *copy);

enum eltool_symbol_flags {
    ELTOOL_SYMBOL_WEAK = 1, /* a missing symbol is NULL, and not ELTOOL_NOT_FOUND */
};

/* One of the copy's own exports: NAME, or NAME@VERSION. */
bool eltool_copy_symbol(struct eltool_copy *copy, const char *name, unsigned flags, void **address,
                        struct eltool_error *error);

/* ---- Hooks ---- */

enum eltool_hook_flags {
    ELTOOL_HOOK_DIRECT_CALLS = 1, /* also redirect the calls that go through no slot */
    ELTOOL_HOOK_UNGUARDED = 2,    /* those callers follow the psABI: save no registers */
};

struct eltool_hook {
    size_t slots, direct_calls; /* how many were changed */
    size_t short_jumps;         /* direct calls that have no room for another target, and stay */
};

/*
 * Makes one object call `replacement` for NAME or NAME@VERSION. `address` is any address in the
 * object, or NULL for the program. *original is set before the first call can arrive.
 */
const struct eltool_hook *eltool_hook_install(const void *address, const char *name,
                                              void *replacement, void **original, unsigned flags,
                                              struct eltool_error *error);
/* The same for the function that starts at this address, in its own object, with direct calls. */
const struct eltool_hook *eltool_hook_install_at(const void *function, void *replacement,
                                                 void **original, unsigned flags,
                                                 struct eltool_error *error);
/* Frees the hook on success. Of two hooks on one function, the later goes first. */
bool eltool_hook_remove(const struct eltool_hook *hook, struct eltool_error *error);

/* ---- A child process that stays ---- */

/* The most that a request or a reply may carry. More is ELTOOL_LIMIT. */
#define ELTOOL_EXECUTOR_MAX_BYTES (16 << 20)

struct eltool_executor_options {
    size_t size;
    unsigned timeout_seconds; /* for each request; 0 stands for 10 */
};

struct eltool_executor {
    const char *machine; /* as uname gives it */
    size_t page_size;
    int pid;
};

/* Calls fork. If the child crashes, exits or hangs, that request and all later ones fail. */
const struct eltool_executor *eltool_executor_open(const struct eltool_executor_options *options,
                                                   struct eltool_error *error);
/* Kills the child. */
void eltool_executor_close(const struct eltool_executor *executor);

/* All addresses are the child's. New memory is page-aligned, zero, readable and writable. */
bool eltool_executor_reserve(const struct eltool_executor *executor, size_t size, uint64_t *address,
                             struct eltool_error *error);
bool eltool_executor_write(const struct eltool_executor *executor, uint64_t address,
                           const void *bytes, size_t size, struct eltool_error *error);
bool eltool_executor_read(const struct eltool_executor *executor, uint64_t address, void *bytes,
                          size_t size, struct eltool_error *error);
/* As mprotect, but never with both PROT_WRITE and PROT_EXEC. */
bool eltool_executor_protect(const struct eltool_executor *executor, uint64_t address, size_t size,
                             int protection, struct eltool_error *error);
bool eltool_executor_release(const struct eltool_executor *executor, uint64_t address, size_t size,
                             struct eltool_error *error);

enum eltool_executor_flags {
    ELTOOL_EXECUTOR_GLOBAL = 1, /* RTLD_GLOBAL in place of RTLD_LOCAL */
    ELTOOL_EXECUTOR_COPY = 2,   /* a private copy in place of dlopen */
};

/* Gives the library a number, from 1. The library stays loaded. */
bool eltool_executor_load(const struct eltool_executor *executor, const char *path, unsigned flags,
                          uint64_t *library, struct eltool_error *error);

/* The caller allocates this record, so it will never grow. */
struct eltool_executor_symbol {
    const char *name; /* NAME, or NAME@VERSION */
    unsigned flags;   /* enum eltool_symbol_flags */
    uint64_t address; /* is filled in; 0 for a missing symbol */
};

/* As dlsym, but in a copy as eltool_copy_symbol. Library 0 is the child's global scope. */
bool eltool_executor_lookup(const struct eltool_executor *executor, uint64_t library,
                            struct eltool_executor_symbol *symbols, size_t count,
                            struct eltool_error *error);

/* Calls int function(int argc, char **argv, char **envp). The arguments end with NULL. */
bool eltool_executor_run_main(const struct eltool_executor *executor, uint64_t function,
                              const char *const *arguments, int *result,
                              struct eltool_error *error);

/* Writes at most `room` bytes, and returns the size of its whole result, as snprintf does. */
typedef size_t eltool_executor_function(const void *argument, size_t size, void *result,
                                        size_t room);
/*
 * Calls such a function. *result_size is the room on entry, and what the function returned on exit.
 * The function gets no more room than ELTOOL_EXECUTOR_MAX_BYTES. If the result is larger than that
 * room, the call fails with ELTOOL_LIMIT and leaves `result` alone.
 */
bool eltool_executor_call(const struct eltool_executor *executor, uint64_t function,
                          const void *argument, size_t argument_size, void *result,
                          size_t *result_size, struct eltool_error *error);

/* ---- A trial in an executor ---- */

struct eltool_trial_options {
    size_t size;
    const char *function;         /* int function(int argc, char **argv), to call in each copy */
    const char *const *arguments; /* the argv, which ends with NULL */
    unsigned copies;              /* 0 stands for 1 */
    unsigned timeout_seconds;     /* for the whole trial; 0 stands for 10 */
    bool threads;                 /* make the calls at the same time */
};

enum eltool_stage {
    ELTOOL_STAGE_LOAD,
    ELTOOL_STAGE_RELOCATE, /* in an IFUNC resolver */
    ELTOOL_STAGE_CONSTRUCTOR,
    ELTOOL_STAGE_CALL,
    ELTOOL_STAGE_DESTRUCTOR,
};

/* A copy that loaded, a call that returned, or the stage at which the trial ended too soon. */
struct eltool_trial_event {
    unsigned copy; /* from 1 */
    enum eltool_stage stage;
    const char *object, *symbol;
    const char *failure; /* "crashed (Segmentation fault)" and the like, or NULL */
    bool returned;
    int result;
};

/* Loads the copies, calls the function in each, and unloads them. */
typedef void eltool_trial_visitor(const struct eltool_trial_event *, void *data);
bool eltool_trial_run(struct eltool_plan *plan, const struct eltool_trial_options *options,
                      eltool_trial_visitor *visit, void *data, struct eltool_error *error);

#ifdef __cplusplus
}
#endif

#endif
