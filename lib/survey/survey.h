/*
 * An artifact as a whole: who needs, exports and opens what, and in which process each file runs.
 * pipeline.c shows the steps that fill this in.
 */
#ifndef SURVEY_SURVEY_H
#define SURVEY_SURVEY_H

#include <pthread.h>

#include "artifact/artifact.h"
#include "elf/mentions.h"
#include "process/process.h"

typedef LIST(struct member *) member_list;

/* A file that is in some process, whether the artifact holds it or not, and by whatever path. */
struct library {
    struct file_id id;
    const char *path, *soname;

    /* Where several members qualify, each of these is the first by its path. */
    struct member *member;  /* NULL if the artifact does not hold the file */
    struct member *program; /* that starts with the library */
    struct member *needer;

    member_list opening_programs; /* all that start with the library, and can call dlopen */
    member_list loaders;          /* if the artifact holds the library: all members that load it */
};

typedef LIST(struct library *) library_list;

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_OPTION,     /* the user has named the host */
    EVIDENCE_LIST,       /* the host opens the libraries of a list in turn */
    EVIDENCE_CONVENTION, /* the plugin has a known entry point, or uses a known host's symbols */
    EVIDENCE_EXPORTS,    /* the host exports what the plugin lacks */
    EVIDENCE_PROCESS,    /* the libraries that the host starts with do so */
    EVIDENCE_MENTION,    /* the host holds the plugin's name */
    EVIDENCE_LIBRARY,    /* the host loads a library that the plugin does not find */
    EVIDENCE_NEIGHBOUR,  /* another plugin of the host is beside the file, or has what it lacks */
    EVIDENCE_BUNDLE,     /* the user has added the file to a bundle of that program */
    EVIDENCE_COUNT
};

enum strength {
    GUESS, /* so no error rests on the host */
    LIKELY,
    PROOF /* even if the plugin fares worse there than alone */
};

/* A script that sets LD_LIBRARY_PATH. */
struct launcher {
    const char *path, *home; /* the second is its real folder */
    text_list folders;       /* of the artifact, by their real paths */
    bool starts_any_program; /* and not only the programs that it names */
};

/* A list of the libraries that a program opens in turn. */
struct library_order {
    const char *path;
    struct member *program;
    text_list paths;
};

/* A reason to think that a file is somebody's plugin. */
struct lead {
    enum evidence evidence;
    const char *host;      /* the path; NULL if the host is not there */
    struct member *opener; /* the same, if the artifact holds the host */
    const struct convention *convention;
    const char *clue; /* the symbol, name or neighbour that shows the host */
    enum strength strength;
    bool embeds_interpreter; /* of the convention, in a library that the host opens */
    size_t symbols;          /* how many of the plugin's missing symbols the host exports */
};

/* A library or symbol that is missing. The name is a shared_name. */
struct lack {
    const char *name;
    const struct library *user;
};

/* The process in which a file is judged, and what that holds besides what the host has brought. */
struct placement {
    struct lead lead;
    struct hosting hosting;
    size_t faults; /* see count_faults */
    library_list needs, loads;
    library_list static_tls; /* the libraries that take some of what is spare for dlopen */
    LIST(struct lack) lacks; /* sorted */
};

/* An opener that holds a member's name. */
struct mentioner {
    struct member *opener;
    const struct mention *mention;
};

/* A program or library of the artifact. */
struct member {
    struct arena arena;
    struct input input;
    size_t order; /* in the artifact's list of files */
    const char *path, *name;
    enum eltool_kind kind;
    const struct machine *machine;
    mode_t mode;
    struct library *library;

    struct fit fit;
    bool leads_to_dependency; /* a search path in its process does */
    bool has_namesake;        /* in the artifact */
    bool opens;               /* the file imports dlopen */
    bool knows_its_place;     /* the file can ask for its own path, and build paths from that */
    const struct launcher *launcher;        /* may be NULL */
    const struct library_order *order_list; /* that lies beside the library; or NULL */
    mention_list mentions;
    LIST(struct mentioner) mentioners;

    /* From its own process, or that of the host which the user has named. */
    bool has_process;
    bool is_libc, fails_alone;
    bool passes_over_copy;   /* it loads a library from outside that the artifact may have too */
    bool embeds_interpreter; /* the program, or a plugin of it, needs an interpreter's library */
    bool can_open;           /* the file or one of its libraries imports dlopen */
    struct mark mark;
    const char *absent_entry;  /* the entry point that its file name calls for */
    LIST(uint32_t) odd_hashes; /* of its exports */
    text_list lacking_symbols, lacking_libraries;
    library_list loads;

    struct placement placement;
    struct placement *proposal; /* while others may still read the placement */
    bool has_proposal, is_judged;
    bool has_lost_host; /* as most plugins in its folder have */
};

struct survey {
    struct arena arena;
    struct artifact *artifact;
    struct eltool_target *target; /* for the steps that run on one thread */
    convention_list conventions;

    /* The lock guards the arena too. */
    pthread_mutex_t lock;
    pthread_cond_t proposal_made;
    member_list members;
    text_list others_named_as_libraries; /* files that are not ELF */
    text_list possible_launchers;
    struct map libraries, names;

    pthread_mutex_t scan_lock;
    struct arena scans;
    struct map installed; /* for each loader's name, a map from symbols to libraries */

    /* These are written only between the steps. */
    struct map by_name;  /* lists of members, by their file names and their SONAMEs */
    struct map shipped;  /* the same names, but for those of other packages' libraries */
    struct map definers; /* lists of members, by the symbols that others lack */
    LIST(const struct launcher *) launchers;
    LIST(const struct library_order *) orders;
    struct map plugin_folders; /* the first plugin in each folder that shows its host */
    LIST(const struct convention *) followed; /* by some member */
    bool is_void; /* the folders could not be read, or hold nothing but packages */
};

/* ---- What may be asked on any thread ---- */

/* survey.c. NULL only if memory has run out. */
struct library *library_of(struct survey *survey, const struct module *module);
member_list members_called(const struct survey *survey, const char *name);
/* For the user's machine. */
bool has_library_called(const struct survey *survey, const struct member *user, const char *name);
/* What a member may count on, wherever it is placed. */
struct platform platform_of(const struct survey *survey, const struct member *member);
/* The same in one placement, which an absent host adds to. */
struct platform platform_for(const struct survey *survey, const struct member *member,
                             const struct placement *placement);
/* By the path of its input, or NULL. */
struct member *member_at(const struct survey *survey, const char *path);
/*
 * A library in a folder need not load by itself: what it lacks may come from the paths and symbols
 * of whatever loads it. So this tells whether some other member's process holds the library, and
 * has the library or symbol of this name for the user.
 */
bool is_supplied_by_others(struct survey *survey, const struct member *member,
                           const struct eltool_process *process, const struct module *user,
                           const char *name);
/* Whether such a process takes a library of this name from the artifact. */
bool is_shipped_for_others(const struct survey *survey, const struct member *member,
                           struct eltool_target *target, const char *name);
/* Of the symbols that the member itself uses. */
text_list symbols_nothing_supplies(const struct member *member, struct arena *arena);
bool is_in_named_folder(const struct survey *survey, struct eltool_target *target,
                        const struct member *member);

/* definers.c. The members that export a symbol which some member lacks, sorted by path. */
member_list definers_of(const struct survey *survey, const char *symbol);
/* The same with the libraries from outside that a program starts with, for a plugin's symbols. */
library_list all_definers_of(const struct survey *survey, const char *symbol, struct arena *arena);
/* The path of a library in the loader's own folders that exports such a symbol, or NULL. */
const char *installed_definer(struct survey *survey, struct loader *loader, const char *symbol);

/* trial.c. The path of the part of the C library, such as libm, that exports a symbol; or NULL. */
const char *libc_part_with(struct eltool_process *process, const char *symbol);
/* How a program is started, or a library is judged by itself. */
static inline struct hosting hosting_alone(const struct member *member)
{
    return (struct hosting){.launcher_folders =
                                member->launcher ? member->launcher->folders : (text_list){0}};
}

/* A new list of calls, with one more at its end. */
struct hosting with_assumed_call(struct arena *arena, struct hosting hosting, const char *path,
                                 bool global);

/* roles.c. What a member is taken to be, with the evidence in words. */
struct eltool_role role_of(const struct survey *survey, const struct member *member,
                           struct arena *arena);

/* A plugin that its host is not asked for by name, or a library that only such plugins load. */
bool is_optional(const struct member *member);
/* The function that a well-known host calls as soon as it has opened the member, or NULL. */
const char *init_function_of(const struct member *member);

#define HWCAPS_FOLDER "/glibc-hwcaps/"

/*
 * builds.c. Whether the member is chosen for one kind of processor. If the user has named no
 * processor, a name such as tool-avx2 is enough.
 */
bool is_one_of_many_builds(const struct survey *survey, const struct member *member,
                           bool name_is_enough);

/* A host commonly chooses one of the files that it names, so such plugins need never meet. */
static inline bool is_chosen_by_name(const struct member *member)
{
    return member->placement.lead.evidence == EVIDENCE_MENTION;
}

static inline const char *path_of(const struct library *library)
{
    return library->member ? library->member->path : library->path;
}

#endif
