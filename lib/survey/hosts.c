#include "survey/hosts.h"

#include "survey/definers.h"
#include "survey/file_names.h"
#include "survey/leads.h"
#include "survey/trial.h"

/* Of each kind of evidence, for one plugin. */
enum {
    MOST_LEADS = 6
};

/* A library that a program starts with is judged there. */
static bool may_be_plugin(const struct member *member)
{
    return member->kind == ELTOOL_KIND_LIBRARY && !member->library->program;
}

static bool has_one_namer(const struct member *plugin)
{
    return plugin->namers.count == 1 &&
           plugin->namers.items[0].opener->kind == ELTOOL_KIND_PROGRAM &&
           !plugin->library->needer && !plugin->has_namesake;
}

/*
 * An entry point shows the host even where the plugin fares worse there than alone, and so does a
 * name that one program holds and one file has. Other evidence must fix something, or at least do
 * no harm where it is the first.
 */
static bool is_better(const struct placement *tried, const struct member *plugin)
{
    const struct placement *best = &plugin->placement;
    if (tried->faults == SIZE_MAX)
        return false;
    if (best->lead.evidence)
        return tried->faults < best->faults;
    return plugin->mark.convention || tried->faults <= best->faults ||
           (tried->lead.evidence == EVIDENCE_MENTION && has_one_namer(plugin));
}

static bool is_settled(const struct member *plugin)
{
    return !plugin->placement.faults && plugin->placement.lead.evidence;
}

static void follow(struct survey *survey, struct member *plugin, lead_finder *find)
{
    struct arena scratch = {0};
    lead_list leads = find(survey, plugin, &scratch);
    for (size_t i = 0; i < leads.count && i < MOST_LEADS && !is_settled(plugin); i++) {
        struct placement tried = try_lead(survey, plugin, leads.items[i]);
        if (is_better(&tried, plugin))
            plugin->placement = tried;
    }
    survey->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

static void place(struct survey *survey, struct member *plugin)
{
    static lead_finder *const finders[] = {leads_by_exports, leads_by_mention, leads_by_library};
    if (plugin->placement.lead.evidence == EVIDENCE_OPTION) {
        plugin->placement.hosting.calls = survey->target->dlopen_calls;
        if (plugin->placement.faults)
            plugin->placement = try_lead(survey, plugin, plugin->placement.lead);
        return;
    }
    if (!may_be_plugin(plugin))
        return;
    follow(survey, plugin, leads_by_convention);
    for (size_t i = 0; i < COUNT_OF(finders) && plugin->placement.faults; i++)
        follow(survey, plugin, finders[i]);
    /* What loads alone can still meet a name that is taken in its host, or too little static TLS.
     */
    if (!plugin->placement.lead.evidence && !plugin->library->needer && !plugin->placement.faults)
        follow(survey, plugin, leads_by_mention);
}

static void place_by_neighbours(struct survey *survey)
{
    list_each (member, survey->members)
        if (shows_its_host(*member))
            map_add_bytes(&survey->arena, &survey->plugin_folders, (*member)->path,
                          folder_length(*member), *member);
    list_each (member, survey->members)
        if (may_be_plugin(*member) && !(*member)->placement.lead.evidence)
            follow(survey, *member, leads_by_neighbour);
}

static void find_followed_conventions(struct survey *survey)
{
    list_each (convention, survey->conventions) {
        size_t i = 0;
        while (i < survey->members.count && survey->members.items[i]->mark.convention != convention)
            i++;
        if (i < survey->members.count)
            list_add(&survey->arena, &survey->followed, convention);
    }
}

static bool lacks_any_symbol(const struct survey *survey)
{
    list_each (member, survey->members)
        if ((*member)->lacking_symbols.count)
            return true;
    return false;
}

void find_hosts(struct survey *survey)
{
    link_members(survey);
    find_followed_conventions(survey);
    if (survey->followed.count || lacks_any_symbol(survey))
        find_definers(survey);
    /* An opener may be a plugin itself, and its own plugins then come into that process. */
    list_each (member, survey->members)
        if ((*member)->opens)
            place(survey, *member);
    list_each (member, survey->members)
        if (!(*member)->opens)
            place(survey, *member);
    place_by_neighbours(survey);
}
