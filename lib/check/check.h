/* What a rule has to work with: one file in its process, the survey, and the platform. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "platform/lacks.h"
#include "survey/survey.h"

struct check;
typedef void rule_function(struct check *check);

struct rule {
    struct eltool_rule public;  /* first, so that each converts to the other */
    rule_function *run;         /* for each file, in its process; may be NULL */
    rule_function *run_on_tree; /* once, after all files; may be NULL */
    bool needs_process;
    bool takes_any_system;  /* or else a file for Android, say, is left out */
    bool is_always_counted; /* in the summary, even if the rule is off */
    bool cause_is_subject;  /* or else the file, unless the finding names another cause */
};

enum {
    MOST_RULES = 96
};

/* rules/table.c. In the order in which they run. A rule without a name ends the table. */
extern const struct rule rules[MOST_RULES];
const struct rule *rule_named(const char *name);

struct finding {
    const struct rule *rule;
    const char *file;
    const char *name, *version; /* of the subject; only a symbol has a version */
    const char *prefix;         /* for a symbol: what comes before its name and the statement */
    const char *statement, *advice;
    const char *cause; /* what is at fault, if that is neither the file nor the subject */
    const struct library *culprit; /* the same as a file, whose path is settled only at the end */
    const struct library *user;    /* of a missing symbol or library */
    const struct member *member;   /* that a rule for the whole tree has found it in; or NULL */
    bool is_error;
    bool is_hygiene;          /* true but harmless, although the rule is on by default */
    bool is_for_builder;      /* a warning of no use to whoever only installs the file */
    bool unless_other_builds; /* no finding if the file is one of several builds for processors */
    bool unless_optional;     /* an error, but a warning where the host can do without the file */
    bool omits_version;       /* from the statement */
};

/* A record whose cause and verdict are settled once all files have been judged. */
struct draft {
    struct eltool_finding *record;
    const struct member *member; /* NULL unless the fault may be that of the file's distributor */
    const struct library *user, *culprit;
    bool is_hygiene;
    const struct member *unless_optional, *unless_other_builds; /* as in a finding; or NULL */
};

/* A library without a host that needs static TLS, for itself or for its libraries. */
struct tls_user {
    const struct member *member;
    const char *first_owner, *owners;
    uint64_t size;
    bool fits;
};

/* What the rules share while one artifact is judged. */
struct judging {
    struct eltool_checker *checker;
    struct survey *survey;
    bool is_on[MOST_RULES];
    const struct baseline *baseline; /* NULL unless the artifact is compared with one */
    struct nvidia_table nvidia;      /* empty unless a rule needs it */
    unsigned cuda_driver;            /* the target's, or a newer one that is shipped */

    /* The lock guards the rest, and the checker's findings. */
    pthread_mutex_t lock;
    struct arena arena;
    struct map successors; /* see rules/exports.c */
    bool knows_successors;
    LIST(struct tls_user) tls_users;
    LIST(struct draft) drafts;
};

/* Where a module comes from. */
enum source {
    SOURCE_SYSTEM,  /* or the host's */
    SOURCE_OUTSIDE, /* neither the system's nor shipped */
    SOURCE_NEARBY,  /* reached through $ORIGIN, but not among the files that are checked */
    SOURCE_TREE,    /* checked in its own right */
    SOURCE_THE_FILE,
};

struct check {
    struct judging *judging;
    struct survey *survey;
    struct platform platform; /* with what the file's absent host adds */
    struct eltool_error *error;
    struct eltool_target *target; /* of this thread */
    const char *path;             /* that findings are about; a rule for the whole tree sets it */

    /* A rule for the whole tree has none of these. */
    struct object *object;
    const struct member *member;
    struct eltool_process *process; /* NULL if the loader cannot be modelled */
    enum source *sources;           /* by the index of a module */

    struct arena arena;
    bool failed;             /* and the error says why */
    const struct rule *rule; /* that is running */
    bool reports_errors;
    LIST(struct finding) findings;
    size_t finding_bytes;
};

/* ---- report.c: a statement, and apart from it the advice ---- */

/* The rule may change the finding until it reports the next. */
__attribute__((format(printf, 4, 5))) struct finding *
report(struct check *check, const char *subject, const char *advice, const char *format, ...);

/* A statement that is the prefix, the symbol's name, and then the rest. */
struct about_symbol {
    const char *prefix, *name, *version;
    bool omits_version; /* from the statement; the subject always has the version */
};

__attribute__((format(printf, 4, 5))) struct finding *report_symbol(struct check *check,
                                                                    struct about_symbol symbol,
                                                                    const char *advice,
                                                                    const char *format, ...);

#define words(check, ...) arena_printf(&(check)->arena, __VA_ARGS__)
/* "name@version", or the name. */
const char *versioned(struct arena *arena, const char *name, const char *version);
/* The verb, after nothing for the file itself, or else after "its library libfoo.so". */
const char *with_actor(struct check *check, const struct module *module, const char *verb);
/* The same in either order. */
const char *cause_for_pair(struct check *check, const char *one, const char *other);
/*
 * For the findings from `first` on. Where many files have just one finding each, the subject is at
 * fault; where one user has many, the user is.
 */
void blame_lone_subjects(struct check *check, size_t first);

/* ---- provenance.c: which modules are the artifact's own ---- */

void find_sources(struct check *check);
/* Wherever the module was found, and whoever has asked for it. */
bool is_in_artifact(const struct check *check, const struct module *module);
/* Advice that names both, if a library of the system may stand in for a lost one; or else `usual`.
 */
const char *advice_on_lost_copy(struct check *check, const struct module *library,
                                const char *usual);
/* Whether the artifact brings the module along, even if the host is the first to load it. */
bool is_brought_along(const struct check *check, const struct module *module);

static inline enum source source_of(const struct check *check, const struct module *module)
{
    return check->sources[module->public.index];
}

static inline bool is_shipped(const struct check *check, const struct module *module)
{
    return source_of(check, module) >= SOURCE_NEARBY;
}

/* Whether the module's faults would be told nowhere else. */
static inline bool answers_for(const struct check *check, const struct module *module)
{
    return module->object && is_shipped(check, module) && source_of(check, module) != SOURCE_TREE;
}

/* The module is there only because the survey takes the host to have opened it. */
static inline bool is_guessed(const struct module *module)
{
    return module->load->by_dlopen && module->load->is_assumed && !module->serves_file;
}

/* The file's host is no more than a guess, on which no error may rest. */
static inline bool has_guessed_host(const struct check *check)
{
    return check->member->placement.lead.host && check->member->placement.lead.strength == GUESS;
}

static inline const char *name_of(const struct module *module)
{
    return base_name(module->public.name);
}

/* ---- judge.c ---- */

/* The statement of the first finding that one rule has for a file by itself, or NULL. */
const char *first_finding(const char *rule, struct eltool_target *target, const char *path,
                          struct arena *arena);

#endif
