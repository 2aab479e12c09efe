/* Rules are small functions over the loader model. Each reports what it finds in one file. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <pthread.h>

#include "process/bind.h"

enum rule_id {
    RULE_MISSING_LIBRARY,
    RULE_BAD_LIBRARY,
    RULE_MISSING_VERSION,
    RULE_MISSING_SYMBOL,
    RULE_MALFORMED,
    RULE_UNSAFE_SEARCH_PATH,
    RULE_EXECUTABLE_STACK,
    RULE_TEXT_RELOCATION,
    RULE_WRITABLE_CODE,
    RULE_UNUSED_LIBRARY,
    RULE_DUPLICATE_SYMBOL,
    RULE_COPY_SIZE,
    RULE_STATIC_TLS,
    RULE_ABSOLUTE_SEARCH_PATH,
    RULE_OUTSIDE_TREE,
    RULE_PIE,
    RULE_RELRO,
    RULE_BIND_NOW,
    RULE_BRANCH_PROTECTION,
    RULE_SONAME,
    RULE_VERSION_CEILING,
    RULE_ALLOWED_LIBRARIES,
    RULE_ISA_LEVEL,
    RULE_PAGE_SIZE,
    RULE_EXPORTS,
    RULE_COUNT
};

struct check;

struct rule {
    struct eltool_rule public; /* first, so that each converts to the other */
    void (*run)(struct check *check);
    bool needs_process;
    bool finds_missing_part; /* a process with such a finding vouches for no library */
};

extern const struct rule rules[RULE_COUNT];

enum rule_choice {
    RULE_AS_USUAL,
    RULE_DISABLED,
    RULE_ENABLED,
    RULE_ENABLED_BY_NAME
};

struct profile {
    const char *name;
    text_list libraries;
    struct map ceilings; /* from a machine's name to a text_list */
};

struct finding {
    struct eltool_finding public;
    /* It may not hold where another file loads this one, with its own paths and symbols. It is then
     * dropped if such a process has vouched for this. */
    const char *excuse;
    /* It is dropped if another file turns out to be a closer successor of this old one. */
    const struct old_file *predecessor;
    uint64_t closeness; /* in folders */
};

struct eltool_checker {
    struct arena arena;
    enum rule_choice choices[RULE_COUNT];
    bool has_setting[RULE_COUNT];
    text_list ceilings, allowed, provided;
    struct profile profile;
    uint64_t page_size;
    struct map tree_files, tree_folders; /* by their real paths */
    struct baseline *baseline;

    /* Checking threads write these under the lock. */
    pthread_mutex_t lock;
    struct arena results;
    LIST(struct finding *) findings;
    struct map excuses; /* from the processes without missing parts */
};

enum standing {
    STANDING_SYSTEM,
    STANDING_OUTSIDE, /* neither the system's nor shipped */
    STANDING_NEARBY,  /* reached through $ORIGIN, but not among the files that are checked */
    STANDING_IN_TREE, /* checked in its own right */
    STANDING_THE_FILE,
};

struct check {
    struct eltool_checker *checker;
    const char *path;
    struct object *object;
    struct eltool_process *process; /* NULL if the loader is not modelled */
    struct arena arena;
    struct eltool_error *error;
    bool failed;

    enum rule_id rule;
    LIST(struct finding) findings;
    size_t finding_bytes;
    enum standing *standings; /* by the index of a module */
    bool in_folder;           /* the file was found in a folder that is checked */
    bool lacks_library;       /* some symbols cannot be judged */
    bool uses_provided;
};

/* checker.c */
bool rule_is_on(const struct eltool_checker *checker, enum rule_id rule);
__attribute__((format(printf, 3, 4))) struct finding *
report(struct check *check, const char *subject, const char *format, ...);
/* With a name, the other process must also find that library shipped or allowed. */
void depends_on_loader(struct check *check, struct finding *finding, const char *library);
/* "name@version", or the name. */
const char *versioned(struct check *check, const char *name, const char *version);
/* What to put before a verb: nothing for the file itself, or "its library libfoo.so ". */
const char *actor(struct check *check, const struct module *module);

/* settings.c */
bool matches_any(text_list globs, const char *name);

/* platform.c */
bool is_allowed(const struct check *check, const struct eltool_need *need);

/* profiles.c */
bool read_profile(struct arena *arena, const char *name, struct profile *profile,
                  struct eltool_error *error);

/* standing.c */
void read_standings(struct check *check);
bool is_provided(const struct check *check, const struct module *module);

static inline enum standing standing_of(const struct check *check, const struct module *module)
{
    return check->standings[module->public.index];
}

static inline bool is_shipped(const struct check *check, const struct module *module)
{
    return standing_of(check, module) >= STANDING_NEARBY;
}

/* Whether the module's faults would be told nowhere else. */
static inline bool answers_for(const struct check *check, const struct module *module)
{
    return module->object && is_shipped(check, module) &&
           standing_of(check, module) != STANDING_IN_TREE;
}

static inline const char *name_of(const struct module *module)
{
    return base_name(module->public.name);
}

/* The rules, by the files that hold them. */
void check_missing_libraries(struct check *check); /* loading.c */
void check_bad_libraries(struct check *check);
void check_missing_versions(struct check *check);
void check_version_sources(struct check *check);
void check_static_tls(struct check *check);
void check_missing_symbols(struct check *check);  /* imports.c */
void check_unused_libraries(struct check *check); /* linking.c */
void check_duplicate_symbols(struct check *check);
void check_copy_sizes(struct check *check);
void check_malformed(struct check *check); /* structure.c */
void check_page_size(struct check *check);
void check_soname(struct check *check);
void check_unsafe_paths(struct check *check); /* paths.c */
void check_absolute_paths(struct check *check);
void check_outside_tree(struct check *check);
void check_executable_stack(struct check *check); /* hardening.c */
void check_text_relocations(struct check *check);
void check_writable_code(struct check *check);
void check_pie(struct check *check);
void check_relro(struct check *check);
void check_bind_now(struct check *check);
void check_branch_protection(struct check *check);
void check_version_ceilings(struct check *check); /* platform.c */
void check_allowed_libraries(struct check *check);
void check_isa_level(struct check *check);
void check_exports(struct check *check); /* exports.c */

/* Symbols that a linker defines in every file. */
bool is_linker_symbol(const char *name);

#endif
