/* Choosing the host of each plugin, among those that the leads suggest. */
#include <sys/param.h>

#include "survey/file_names.h"
#include "survey/steps.h"

struct placing {
    struct survey *survey;
    struct eltool_target *target;
    struct member *plugin;
    struct placement *best; /* the plugin's proposal */
};

/* A library that a program starts with is judged there, and no process has a second C library. */
static bool may_be_plugin(const struct member *member)
{
    return member->kind == ELTOOL_KIND_LIBRARY && member->has_process &&
           !member->library->program && !member->is_libc;
}

bool stands_alone(const struct survey *survey, const struct member *member)
{
    /* Whether a dependency may bring a library depends on whether the artifact ships that. */
    if (member->placement.faults || member->lacking_libraries.count)
        return false;
    return member->placement.lead.evidence == EVIDENCE_OPTION || !may_be_plugin(member) ||
           !(member->mark.convention || member->mentioners.count || is_named_as_plugin(member) ||
             survey->artifact->platform.likely_hosts.count);
}

/* An opener may be a plugin itself, and its own plugins then come into that process. */
static bool is_placed_earlier(const struct member *a, const struct member *b)
{
    return a->opens != b->opens ? a->opens : strcmp(a->path, b->path) < 0;
}

/* Waiting for an earlier opener makes the answer the same on any number of threads. */
static const struct hosting *hosting_of_opener(const struct placing *placing,
                                               const struct member *opener)
{
    struct survey *survey = placing->survey;
    if (!opener->proposal || !is_placed_earlier(opener, placing->plugin))
        return &opener->placement.hosting;
    pthread_mutex_lock(&survey->lock);
    while (!opener->has_proposal)
        pthread_cond_wait(&survey->proposal_made, &survey->lock);
    pthread_mutex_unlock(&survey->lock);
    return &opener->proposal->hosting;
}

/* The process that the lead's host runs in, ready to open a plugin. */
static struct hosting hosting_by(const struct placing *placing, const struct member *opener)
{
    if (!opener)
        return (struct hosting){0};
    if (opener->library->program)
        return (struct hosting){opener->library->program->path, .is_assumed = true};
    const struct hosting *own = hosting_of_opener(placing, opener);
    return own->host ? with_assumed_call(&placing->plugin->arena, *own, opener->path, true)
                     : (struct hosting){opener->path, .is_assumed = true};
}

static bool is_mentioned_by_one_program(const struct member *plugin)
{
    return plugin->mentioners.count == 1 &&
           plugin->mentioners.items[0].opener->kind == ELTOOL_KIND_PROGRAM &&
           !plugin->library->needer && !plugin->has_namesake;
}

/*
 * An entry point shows the host even where the plugin fares worse there than alone, and so does a
 * name that one program holds and one file has. Other evidence must fix something, or at least do
 * no harm where it is the first.
 */
static bool is_better(const struct placing *placing, const struct placement *tried)
{
    const struct placement *best = placing->best;
    if (tried->faults == SIZE_MAX)
        return false;
    if (best->lead.evidence)
        return tried->faults < best->faults;
    return placing->plugin->mark.convention || tried->faults <= best->faults ||
           (tried->lead.evidence == EVIDENCE_MENTION &&
            is_mentioned_by_one_program(placing->plugin));
}

static void follow(const struct placing *placing, enum evidence evidence)
{
    const struct kind_of_evidence *kind = &kinds_of_evidence[evidence];
    struct arena scratch = {0};
    struct placement *best = placing->best;
    lead_list leads = kind->find(placing->survey, placing->plugin, &scratch);
    for (size_t i = 0;
         i < MIN(leads.count, kind->most_leads) && (best->faults || !best->lead.evidence); i++) {
        struct placement tried =
            try_lead(placing->survey, placing->target, placing->plugin, leads.items[i],
                     hosting_by(placing, leads.items[i].opener));
        if (is_better(placing, &tried))
            *best = tried;
    }
    placing->plugin->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

static void place_by_own_evidence(const struct placing *placing)
{
    struct member *plugin = placing->plugin;
    struct placement *best = placing->best;
    if (best->lead.evidence == EVIDENCE_OPTION) {
        *best = try_lead(placing->survey, placing->target, plugin, best->lead, best->hosting);
        return;
    }
    if (!may_be_plugin(plugin))
        return;
    follow(placing, EVIDENCE_CONVENTION);
    for (enum evidence next = EVIDENCE_EXPORTS; next <= EVIDENCE_LIBRARY && best->faults; next++)
        follow(placing, next);
    /* A file that loads alone can still meet a taken name or too little static TLS in its host. */
    if (!best->lead.evidence && !plugin->library->needer && !best->faults)
        follow(placing, EVIDENCE_MENTION);
}

/* This evidence asks where the other members have been placed, or is the last resort. */
static void place_by_company(const struct placing *placing)
{
    if (!may_be_plugin(placing->plugin))
        return;
    if (!placing->best->lead.evidence)
        follow(placing, EVIDENCE_NEIGHBOUR);
    follow(placing, EVIDENCE_BUNDLE);
}

struct round {
    struct survey *survey;
    member_list members; /* in the order of is_placed_earlier */
    void (*place)(const struct placing *placing);
};

static void propose(void *data, struct eltool_target *target, size_t index)
{
    struct round *round = data;
    struct survey *survey = round->survey;
    struct member *member = round->members.items[index];
    *member->proposal = member->placement;
    round->place(&(struct placing){survey, target, member, member->proposal});
    pthread_mutex_lock(&survey->lock);
    member->has_proposal = true;
    pthread_cond_broadcast(&survey->proposal_made);
    pthread_mutex_unlock(&survey->lock);
}

static void run_round(struct round round, void (*place)(const struct placing *placing))
{
    round.place = place;
    on_all_threads(round.survey->artifact, round.members.count, propose, &round);
    list_each (member, round.members) {
        (*member)->placement = *(*member)->proposal;
        (*member)->has_proposal = false;
    }
}

void place_members(struct survey *survey)
{
    struct round round = {.survey = survey};
    if (!list_reserve(&survey->arena, &round.members, survey->members.count))
        return;
    for (int opens = 1; opens >= 0; opens--)
        list_each (member, survey->members)
            if (!(*member)->is_judged && (*member)->opens == opens &&
                ((*member)->proposal = arena_new(&survey->arena, struct placement, 1)))
                list_add(&survey->arena, &round.members, *member);
    run_round(round, place_by_own_evidence);
    list_each (member, survey->members)
        if (shows_its_host(*member))
            map_add_bytes(&survey->arena, &survey->plugin_folders, (*member)->path,
                          folder_length(*member), *member);
    run_round(round, place_by_company);
}
