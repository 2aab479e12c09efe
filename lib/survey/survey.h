/*
 * A tree as a whole: who needs, exports and opens what.
 *
 * Each file is first described by itself, from its own process and on any thread. One thread then
 * finds the hosts of those that may be plugins (survey/hosts.h).
 */
#ifndef SURVEY_SURVEY_H
#define SURVEY_SURVEY_H

#include <pthread.h>

#include "elf/mentions.h"
#include "platform/conventions.h"
#include "process/process.h"

typedef LIST(struct member *) member_list;

/* A file that is in some process, whether it lies in the tree or not, and by whatever path. */
struct library {
    struct file_id id;
    const char *path, *soname;
    struct member *member; /* NULL if it is not in the tree */

    /* Once all files are described. Of several, each is the first by its path. */
    struct member *needer;
    struct member *program; /* that starts with it */
};

typedef LIST(struct library *) library_list;

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_OPTION,     /* the user has named the host */
    EVIDENCE_CONVENTION, /* the plugin has a known entry point, or uses a known host's symbols */
    EVIDENCE_EXPORTS,    /* the host exports what the plugin lacks */
    EVIDENCE_MENTION,    /* the host holds the plugin's name */
    EVIDENCE_LIBRARY,    /* the host loads a library that the plugin does not find */
    EVIDENCE_NEIGHBOUR,  /* another plugin of the host lies beside it, or has what it lacks */
};

/* A reason to think that a file is somebody's plugin. */
struct lead {
    enum evidence evidence;
    const char *host;      /* its path; NULL if it is not there */
    struct member *opener; /* the same, if it is in the tree */
    const struct convention *convention;
    const char *clue; /* the symbol, name or neighbour that shows it */
    size_t symbols;   /* how many of those that are lacking the host exports */
};

/* Where a file is judged. */
struct placement {
    struct lead lead;
    struct hosting hosting;
    size_t faults; /* that are left there */
};

/* An opener that holds a member's name. */
struct namer {
    struct member *opener;
    const struct mention *mention;
};

/* A file of the tree. */
struct member {
    struct arena arena;
    const char *path, *name;
    enum eltool_kind kind;
    const struct machine *machine;
    mode_t mode;
    struct library *library;

    bool has_namesake;    /* in the tree */
    bool opens;           /* it imports dlopen */
    bool can_open;        /* it or one of its libraries does */
    bool knows_its_place; /* it can ask for its own path, and build others from that */
    struct mark mark;
    const char *absent_entry;  /* the one that its file name calls for */
    LIST(uint32_t) odd_hashes; /* of its exports */
    text_list lacking_symbols, lacking_libraries;

    /* In the process where it was last judged, less what the host has brought. */
    library_list needs, loads;
    library_list static_tls; /* those that take some of what is spare for dlopen */

    struct placement placement;
    mention_list mentions;
    LIST(struct namer) namers;
};

struct survey {
    struct arena arena;
    pthread_mutex_t lock;
    convention_list conventions;
    text_list hosts; /* the user's, where there are several */
    member_list members;
    struct map libraries, names;

    /* Once all files are described. */
    struct eltool_target *target;
    struct map by_name;        /* lists of members, by their file names and their SONAMEs */
    struct map definers;       /* lists of members, by the symbols that others lack */
    struct map installed;      /* for each loader's name, a map from symbols to libraries */
    struct map plugin_folders; /* the first plugin in each that shows its host */
    LIST(const struct convention *) followed; /* by some member */
    bool knows_namers;
};

void open_survey(struct survey *survey);
void close_survey(struct survey *survey);

/* These may be called on any thread, and give NULL only if memory has run out. */
struct library *library_of(struct survey *survey, const struct module *module);
struct member *new_member(struct survey *survey, const struct eltool_process *process,
                          const char *path);
/* One lasting copy for all files. `name` is read under the lock, so it must not be mapped. */
const char *shared_name(struct survey *survey, const char *name);
/* Replaces its lists of libraries. */
void note_loads(struct survey *survey, struct member *member, const struct eltool_process *process);

/* Sorts the members, and links them with those that need them. */
void link_members(struct survey *survey);
member_list members_called(const struct survey *survey, const char *name);
/* The caller closes it. NULL if it cannot be read any more, and then it is evidence of nothing. */
struct object *reopen_member(struct survey *survey, const struct member *member);
bool survey_held(const struct survey *survey, struct eltool_error *error);

static inline const char *path_of(const struct library *library)
{
    return library->member ? library->member->path : library->path;
}

/* It is a plugin by its own symbols, and its host is in the tree. */
static inline bool shows_its_host(const struct member *member)
{
    const struct lead *lead = &member->placement.lead;
    return lead->opener && !member->library->needer &&
           (lead->evidence == EVIDENCE_CONVENTION || lead->evidence == EVIDENCE_EXPORTS);
}

/* The convention of a host that is not there, whose names are excused. */
static inline const struct convention *absent_host(const struct placement *placement)
{
    return placement->lead.host ? NULL : placement->lead.convention;
}

#endif
