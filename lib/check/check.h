/* What a rule has to work with: the checker, and one file in its process. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <pthread.h>

#include "check/profiles.h"
#include "check/rules.h"
#include "process/bind.h"

enum rule_choice {
    RULE_AS_USUAL,
    RULE_DISABLED,
    RULE_ENABLED,
    RULE_ENABLED_BY_NAME
};

struct finding {
    struct eltool_finding public; /* its message is made when it is handed in */
    /* It may not hold where another file loads this one, with its own paths and symbols. It is
     * dropped if such a process has put this key among the checker's `loaded`. */
    const char *unless_loaded;
    /* It is dropped if another file turns out to be a closer successor of this old one. */
    const struct old_file *predecessor;
    uint64_t closeness; /* in folders */
};

struct eltool_checker {
    struct arena arena;
    enum rule_choice choices[RULE_COUNT];
    bool has_setting[RULE_COUNT];
    bool is_on[RULE_COUNT]; /* follows from those two */
    text_list ceilings, allowed, provided;
    struct profile profile;
    uint64_t page_size;
    struct map tree_files, tree_folders; /* by their real paths */
    struct baseline *baseline;

    /* Checking threads write these under the lock. */
    pthread_mutex_t lock;
    struct arena results;
    LIST(struct finding *) findings;
    struct map loaded; /* by the processes that lack nothing */
};

struct check {
    struct eltool_checker *checker;
    const char *path;
    struct object *object;
    struct eltool_process *process; /* NULL if the loader is not modelled */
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

#endif
