/*
 * Trying paths for a library. The rules say which lists come in what order, and what to make of a
 * file.
 */
#ifndef PROCESS_SEARCH_H
#define PROCESS_SEARCH_H

#include "process/process.h"
#include "process/rules.h"

struct attempt {
    struct eltool_attempt public; /* first, so that a visitor can cast back */
    struct reason reason;
};

struct search {
    struct eltool_process *process;
    const char *name;
    struct module *requester;
    enum eltool_need_kind kind;
    bool by_dlopen;
    /* A library that lacks this symbol or version is passed over. Each may be NULL. */
    const char *wanted_symbol;
    const struct version *wanted_version;
    eltool_attempt_visitor *visit; /* may be NULL */
    void *data;

    bool ended;
    struct candidate found;
    const char *opened_as;
    enum eltool_found_by found_by;
    struct reason refusal; /* if it has a text: why the file found stops the loader */
};

void run_search(struct search *search);

/* Whose paths dlopen searches when that module calls it. */
static inline struct module *searcher_for(const struct eltool_process *process,
                                          struct module *caller)
{
    return process->traits->dlopen_follows_caller ? caller : process->program;
}

/* The library that dlopen would find for a module. There is no path if dlopen would fail. */
struct found_library {
    const char *path;
    struct object *object;
    enum eltool_found_by found_by;
};

struct found_library find_for_dlopen(struct eltool_process *process, struct module *caller,
                                     const char *name);

/* For the rules. */
enum verdict try_path(struct search *search, const char *path, enum eltool_found_by list,
                      const struct module *owner);
void try_folders(struct search *search, folder_list folders, enum eltool_found_by list,
                 const struct module *owner);
void note_attempt(const struct search *search, const char *path, enum eltool_found_by list,
                  const struct module *owner, enum verdict verdict, struct reason reason);
struct module *with_paths(struct eltool_process *process, struct module *module);

/* The user's name for dlopen is a path as the shell sees it, unless it starts with a token. */
bool is_typed_path(const char *name, enum eltool_need_kind kind);
/* The path that the loader is taken to have been given for a file that the user named. */
const char *path_as_opened(struct eltool_process *process, const char *typed);

/* A reason that does not apply has no text. The file is for another kind of process: */
struct reason why_foreign(struct eltool_process *process, const struct binary *binary);
/* No loader can use the file: */
struct reason why_unusable(const struct binary *binary);

/* secure.c */
/*
 * "is setuid" and the like, or NULL. The program is assumed to run with raised privileges. Ask only
 * where the answer matters, for capabilities take a look at the file.
 */
const char *privilege_of(struct eltool_process *process);
/* The folders, or in secure mode none. */
folder_list unless_secure(struct eltool_process *process, folder_list folders);
/* Adds a launcher's folders to those of the target. */
void set_library_path(struct eltool_process *process, folder_list folders);

/* glibc_search.c */
void glibc_read_paths(struct eltool_process *process, struct module *module);
const char *glibc_expand_name(struct eltool_process *process, struct module *requester,
                              const char *name);
void glibc_search(struct search *search);
enum verdict glibc_judge(struct eltool_process *process, const struct candidate *candidate,
                         bool by_dlopen, struct reason *reason);

#endif
