/* Choosing the host of each plugin, among those that the leads suggest. */
#include <sys/param.h>

#include "survey/file_names.h"
#include "survey/steps.h"

enum {
    LEAST_HOST_SYMBOLS = 3,
    LEAST_SHARE = 4, /* a host exports at least one in so many of the symbols that a plugin lacks */
    MOST_IN_ORDER = 256 /* libraries of a list that are opened before a plugin */
};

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
    if (member->placement.faults || member->lacking_libraries.count || member->order_list ||
        (member->passes_over_copy && member->kind == ELTOOL_KIND_PROGRAM && !member->launcher))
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

static struct hosting hosting_in(const struct member *host, const struct member *plugin)
{
    return (struct hosting){host->path, true,
                            .launcher_folders =
                                hosting_alone(host->launcher ? host : plugin).launcher_folders};
}

/* The process that the lead's host runs in, ready to open a plugin. */
static struct hosting hosting_by(const struct placing *placing, const struct lead *lead)
{
    struct member *plugin = placing->plugin;
    const struct member *opener = lead->opener;
    if (!opener)
        return (struct hosting){0};
    if (opener->library->program)
        return hosting_in(opener->library->program, plugin);
    const struct hosting *own = hosting_of_opener(placing, opener);
    struct hosting hosting = own->host ? with_assumed_call(&plugin->arena, *own, opener->path, true)
                                       : hosting_in(opener, plugin);
    text_list earlier =
        lead->evidence == EVIDENCE_LIST ? plugin->order_list->paths : (text_list){0};
    for (size_t i = 0;
         i < MIN(earlier.count, MOST_IN_ORDER) && !is_path_of(plugin, earlier.items[i]); i++)
        hosting = with_assumed_call(&plugin->arena, hosting, earlier.items[i], true);
    return hosting;
}

/* Evidence that is no proof must fix something, or at least do no harm where it is the first. */
static bool is_better(const struct placement *tried, const struct placement *best)
{
    if (tried->faults == SIZE_MAX)
        return false;
    if (best->lead.evidence)
        return tried->faults < best->faults;
    return tried->lead.strength == PROOF || tried->faults <= best->faults;
}

static bool is_occasion(const struct placing *placing, enum occasion occasion)
{
    const struct placement *best = placing->best;
    if (occasion == IF_IT_HAS_NO_HOST)
        return !best->lead.evidence;
    return occasion == ALWAYS || best->faults ||
           (occasion == IF_IT_LACKS_OR_IS_ALONE && !best->lead.evidence &&
            !placing->plugin->library->needer);
}

/* Any large program exports a few of the names that a plugin of another program uses. */
static bool is_accident(const struct lead *lead, const struct member *plugin)
{
    return lead->evidence == EVIDENCE_EXPORTS &&
           lead->symbols * LEAST_SHARE < plugin->lacking_symbols.count;
}

static void follow(const struct placing *placing, enum evidence evidence)
{
    const struct kind_of_evidence *kind = &kinds_of_evidence[evidence];
    struct arena scratch = {0};
    struct placement *best = placing->best;
    lead_list leads = kind->find(placing->survey, placing->plugin, &scratch);
    for (size_t i = 0;
         i < MIN(leads.count, kind->most_leads) && (best->faults || !best->lead.evidence); i++) {
        struct lead lead = leads.items[i];
        lead.strength =
            is_accident(&lead, placing->plugin) ? GUESS : MAX(lead.strength, kind->strength);
        struct placement tried = try_lead(placing->survey, placing->target, placing->plugin, lead,
                                          hosting_by(placing, &lead));
        if (is_better(&tried, best))
            *best = tried;
    }
    placing->plugin->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

static void place(const struct placing *placing, bool knows_placements)
{
    struct placement *best = placing->best;
    if (best->lead.evidence == EVIDENCE_OPTION) {
        if (!knows_placements)
            *best = try_lead(placing->survey, placing->target, placing->plugin, best->lead,
                             best->hosting);
        return;
    }
    for (enum evidence next = 0; next < EVIDENCE_COUNT && may_be_plugin(placing->plugin); next++) {
        const struct kind_of_evidence *kind = &kinds_of_evidence[next];
        if (kind->find && kind->asks_for_placements == knows_placements &&
            is_occasion(placing, kind->occasion))
            follow(placing, next);
    }
}

struct round {
    struct survey *survey;
    member_list members; /* in the order of is_placed_earlier */
    bool knows_placements;
};

static void propose(void *data, struct eltool_target *target, size_t index)
{
    struct round *round = data;
    struct survey *survey = round->survey;
    struct member *member = round->members.items[index];
    *member->proposal = member->placement;
    place(&(struct placing){survey, target, member, member->proposal}, round->knows_placements);
    pthread_mutex_lock(&survey->lock);
    member->has_proposal = true;
    pthread_cond_broadcast(&survey->proposal_made);
    pthread_mutex_unlock(&survey->lock);
}

static void run_round(struct round round, bool knows_placements)
{
    round.knows_placements = knows_placements;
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
    run_round(round, false);
    list_each (member, survey->members)
        if (shows_its_host(*member))
            map_add_bytes(&survey->arena, &survey->plugin_folders, (*member)->path,
                          folder_length(*member), *member);
    run_round(round, true);
}

/* ---- Plugins whose host is gone ---- */

struct plugin_folder {
    size_t plugins;
    member_list hostless;
    struct map unknown; /* the symbols that they lack and nothing defines */
    bool shares_symbol;
};

/* A library such as libapr may have some of the symbols, and so be taken for the host. */
static bool is_hostless(const struct member *member)
{
    const struct lead *lead = &member->placement.lead;
    return member->placement.lacks.count && lead->strength != PROOF &&
           (lead->strength == GUESS || !lead->opener || lead->opener->kind != ELTOOL_KIND_PROGRAM);
}

static void count_plugin(const struct survey *survey, struct plugin_folder *folder,
                         struct member *member, struct arena *arena)
{
    folder->plugins++;
    if (!is_hostless(member) || member->lacking_libraries.count)
        return;
    list_add(arena, &folder->hostless, member);
    text_list symbols = symbols_nothing_supplies(member, arena);
    list_each (symbol, symbols)
        if (!definers_of(survey, *symbol).count &&
            !map_add(arena, &folder->unknown, *symbol, member))
            folder->shares_symbol |= map_get(&folder->unknown, *symbol) != member;
}

/* A few symbols that many plugins lack are those symbols' fault, and not a sign of a lost host. */
void find_lost_hosts(struct survey *survey)
{
    struct arena scratch = {0};
    struct map by_path = {0};
    LIST(struct plugin_folder *) folders = {0};
    list_each (member, survey->members) {
        struct plugin_folder *folder =
            may_be_plugin(*member) && !is_made_for_linking(*member)
                ? map_record(&scratch, &by_path, (*member)->path, folder_length(*member),
                             struct plugin_folder)
                : NULL;
        if (folder && !folder->plugins)
            list_add(&scratch, &folders, folder);
        if (folder)
            count_plugin(survey, folder, *member, &scratch);
    }
    list_each (folder, folders)
        list_each (member, (*folder)->hostless)
            (*member)->has_lost_host = (*folder)->shares_symbol &&
                                       (*folder)->unknown.count >= LEAST_HOST_SYMBOLS &&
                                       2 * (*folder)->hostless.count >= (*folder)->plugins;
    survey->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}
