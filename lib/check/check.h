/* What a rule has to work with: the checker, and one file in its process. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <pthread.h>

#include "check/rules.h"
#include "platform/profiles.h"
#include "process/bind.h"
#include "survey/survey.h"

enum rule_choice {
    RULE_AS_USUAL,
    RULE_DISABLED,
    RULE_ENABLED,
    RULE_ENABLED_BY_NAME
};

/* Its parts are joined into an eltool_finding only if it is given out, which most never are. */
struct finding {
    const struct rule *rule;
    const char *file;
    const char *name, *version; /* of its subject; only a symbol has a version */
    const char *lead;           /* for a symbol: what comes before it and the statement */
    const char *statement, *advice;
    const char *cause; /* what is at fault, if that is neither its file nor its subject */
    const struct library *culprit; /* the same as a file, whose name in the tree is not yet known */

    /* Who lacks the subject, where that depends on the process. See check/witnesses.h. */
    const struct library *user;

    bool is_error;
    bool omits_version; /* from the statement */
    bool is_silent;     /* it is not told, and only keeps its process from being a witness */
    bool is_explained;  /* by the rest of the tree, or by a closer look */

    /* It is dropped if another file turns out to be a closer successor of this old one. */
    const struct old_file *predecessor;
    uint64_t closeness; /* in folders */
};

/* A plugin by itself can lack thousands of symbols, in findings that differ in nothing else. */
struct kept_finding {
    const struct finding *pattern; /* whose name and is_explained do not count */
    const char *name;
    bool is_explained;
};

/* What has been found in one file. */
struct result {
    struct member *member; /* NULL unless the file has a process */
    bool in_folder;
    LIST(struct kept_finding) findings;
};

struct eltool_checker {
    struct arena arena;
    enum rule_choice choices[RULE_COUNT];
    bool has_setting[RULE_COUNT];
    bool is_on[RULE_COUNT]; /* follows from those two */
    text_list ceilings, allowed, provided, provided_symbols;
    profile_list profiles; /* at most one for each libc */
    text_list tagged_machines;
    const char *tagged_python; /* the 312 of a wheel for cp312 alone */
    struct {
        const char *name, *wheel;
    } unknown_tag;
    bool has_profile;                      /* by the user's word */
    struct root files;                     /* this machine's, for the paths in settings */
    const char *image;                     /* whose entry point must start */
    LIST(const struct package *) packages; /* that are checked whole */
    uint64_t page_size;
    struct map tree_files, tree_folders; /* by their real paths */
    struct baseline *baseline;
    struct survey survey;

    /* Checking threads write these under the lock, and may take the survey's while they hold it. */
    pthread_mutex_t lock;
    struct arena kept;
    LIST(struct result *) results;
    text_list program_folders; /* each with its slash */
    struct map is_program_folder;

    size_t finished; /* the results that finishing has dealt with */
    bool has_tree_result;
};

struct check {
    struct eltool_checker *checker;
    const char *path;
    struct object *object;
    struct eltool_process *process; /* NULL if the loader is not modelled */
    const struct member *member;    /* once the tree has been surveyed */
    struct arena arena;
    struct eltool_error *error;
    bool failed;

    const struct rule *rule; /* that is running */
    bool reports_errors;
    LIST(struct finding) findings;
    size_t finding_bytes;

    struct provenance *provenances; /* by the index of a module */
    bool in_folder;                 /* the file was found in a folder that is checked */
    bool lacks_library;             /* some symbols cannot be judged */
    bool uses_provided;
};

static inline const char *name_of(const struct module *module)
{
    return base_name(module->public.name);
}

/* It is there only because the survey takes the host to have opened it. */
static inline bool is_guessed(const struct module *module)
{
    return module->load->by_dlopen && module->load->is_assumed && !module->serves_file;
}

/* The convention of the file's host, if that is not there. */
static inline const struct convention *absent_host_of(const struct check *check)
{
    return check->member ? absent_host(&check->member->placement) : NULL;
}

#endif
