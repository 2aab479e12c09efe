/* The steps of a survey, in their order, and what they share. */
#ifndef SURVEY_STEPS_H
#define SURVEY_STEPS_H

#include "survey/survey.h"

/* survey.c. From a process whose file has been read. NULL if memory has run out. */
struct member *add_member(struct survey *survey, struct eltool_process *process, size_t order);
/* Once all files have been read: sorts the members. */
void index_members(struct survey *survey);
/* Once the programs have been described, and before any library has. */
void link_programs(struct survey *survey);
void link_needers(struct survey *survey);
/* Fills in the lists of a placement whose faults have been counted, from its process. */
void fill_placement(struct survey *survey, struct member *member, struct placement *placement,
                    struct eltool_process *process);
/* Once all members are placed. */
void link_loaders(struct survey *survey);
/* One lasting copy for all files, so that such names can be compared by their addresses. */
const char *shared_name(struct survey *survey, const char *name);
/* The caller closes the object. NULL for a file that cannot be read any more. */
struct object *reopen_member(const struct member *member, struct eltool_target *target,
                             struct arena *asker);

/* launchers.c. Gives each program that a launcher names its launcher. */
void find_launchers(struct survey *survey);
bool is_listed(const struct library_order *order, const struct member *member);
/* For any other member: a launcher that has a library which the member lacks, or NULL. */
const struct launcher *launcher_for(const struct survey *survey, struct eltool_target *target,
                                    const struct member *member);

/* mentions.c. Which members import dlopen, and hold the names of which others. */
void read_imports_of(struct member *member, struct object *object);
void link_mentions(struct survey *survey);
bool is_mentioned_by(const struct member *member, const struct member *opener);

/* describe.c. Starts the process, and notes what that shows of the file. The process may fail. */
void describe_member(struct survey *survey, struct member *member, struct eltool_process *process);

/* definers.c */
void find_definers(struct survey *survey);
bool is_definer_of(const struct survey *survey, const char *symbol, const struct member *member);

/* hosts.c. Whether nothing that the other members show could change a member's placement. */
bool stands_alone(const struct survey *survey, const struct member *member);
void place_members(struct survey *survey);
void find_lost_hosts(struct survey *survey);

/* leads.c */
void find_embedders(struct survey *survey);

/* A finder gives its leads in the arena, the likeliest first. */
typedef LIST(struct lead) lead_list;
typedef lead_list lead_finder(const struct survey *survey, const struct member *plugin,
                              struct arena *arena);

/* Which other members may be taken to be open, if the plugin lacks what they have. */
enum assumption {
    PLUGINS_OF_THE_HOST,
    WHAT_THE_HOST_NAMES, /* too, and the parts of the C library */
    PLUGINS_IN_ANY_FOLDER,
    ANY_LIBRARY,
};

/* When evidence is looked for. */
enum occasion {
    ALWAYS,
    IF_IT_LACKS,
    IF_IT_LACKS_OR_IS_ALONE, /* a host can still have a taken name, or too little static TLS */
    IF_IT_HAS_NO_HOST
};

struct kind_of_evidence {
    lead_finder *find;
    enum occasion occasion;
    enum strength strength; /* the least that its leads have */
    enum assumption assumes;
    bool asks_for_placements; /* of the other members, and so waits for those */
    size_t most_leads;        /* that are tried for one plugin */
    const char *words;        /* for the user, with the clue in place of %s; or NULL */
};

/* By enum evidence. */
extern const struct kind_of_evidence kinds_of_evidence[];

/*
 * trial.c. Opens the plugin in the lead's host, after what else the plugin may count on there. A
 * hosting without a host stands for an absent host.
 */
struct placement try_lead(struct survey *survey, struct eltool_target *target,
                          struct member *plugin, struct lead lead, struct hosting hosting);

/* A plugin by its own symbols, whose host the artifact holds. */
static inline bool shows_its_host(const struct member *member)
{
    const struct lead *lead = &member->placement.lead;
    return lead->opener && !member->library->needer &&
           (lead->evidence == EVIDENCE_CONVENTION || lead->evidence == EVIDENCE_EXPORTS);
}

#endif
