/* The evidence that a library is a plugin, and whose. */
#include "survey/file_names.h"
#include "survey/steps.h"

struct candidate_host {
    struct lead lead;
    size_t nearness;
};

struct ranking {
    const struct member *plugin;
    struct arena *arena;
    struct map by_opener;
    LIST(struct candidate_host *) hosts;
};

static bool could_open(const struct member *opener, const struct member *plugin)
{
    return opener->library != plugin->library && opener->machine == plugin->machine &&
           opener->has_process && releases_fit(plugin, opener);
}

/* The first lead to an opener stays. NULL if the opener cannot be the host. */
static struct lead *add_lead(struct ranking *ranking, struct lead lead)
{
    struct candidate_host *host =
        map_get_bytes(&ranking->by_opener, &lead.opener, sizeof(struct member *));
    if (host)
        return &host->lead;
    if (!could_open(lead.opener, ranking->plugin) ||
        !(host = arena_new(ranking->arena, struct candidate_host, 1)))
        return NULL;
    lead.host = lead.opener->path;
    *host = (struct candidate_host){lead, nearness(lead.opener, ranking->plugin)};
    map_add_bytes(ranking->arena, &ranking->by_opener, &host->lead.opener, sizeof(struct member *),
                  host);
    list_add(ranking->arena, &ranking->hosts, host);
    return &host->lead;
}

static int descending(size_t left, size_t right)
{
    return (left < right) - (left > right);
}

static int compare_hosts(const void *left, const void *right)
{
    const struct candidate_host *a = *(void *const *)left, *b = *(void *const *)right;
    int order = descending(a->lead.symbols, b->lead.symbols);
    if (!order)
        order = descending(a->lead.opener->kind == ELTOOL_KIND_PROGRAM,
                           b->lead.opener->kind == ELTOOL_KIND_PROGRAM);
    if (!order)
        order = descending(a->nearness, b->nearness);
    return order ? order : strcmp(a->lead.host, b->lead.host);
}

/* Where a tree holds two releases of a product, a plugin belongs to the nearer, fit or not. */
static struct map nearest_of_each_name(const struct ranking *ranking)
{
    struct map nearest = {0};
    list_each (host, ranking->hosts) {
        const char *name = (*host)->lead.opener->name;
        size_t *best = map_record(ranking->arena, &nearest, name, strlen(name), size_t);
        if (best && *best < (*host)->nearness)
            *best = (*host)->nearness;
    }
    return nearest;
}

static lead_list ranked(const struct ranking *ranking)
{
    lead_list leads = {0};
    struct map nearest = nearest_of_each_name(ranking);
    list_sort(ranking->hosts, compare_hosts);
    list_each (host, ranking->hosts) {
        const size_t *best = map_get(&nearest, (*host)->lead.opener->name);
        if (best && *best == (*host)->nearness)
            list_add(ranking->arena, &leads, (*host)->lead);
    }
    return leads;
}

/* A library for plugins uses the host's symbols as they do, but has no entry point. */
static struct lead convention_by_symbols(const struct survey *survey, const struct member *plugin)
{
    list_each (convention, survey->followed)
        list_each (symbol, plugin->lacking_symbols)
            if (has_prefix_of(*convention, *symbol))
                return (struct lead){EVIDENCE_CONVENTION, .convention = *convention,
                                     .clue = *symbol};
    return (struct lead){0};
}

static lead_list leads_by_convention(const struct survey *survey, const struct member *plugin,
                                     struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    struct lead lead = {EVIDENCE_CONVENTION, .convention = plugin->mark.convention,
                        .clue = plugin->mark.symbol};
    if (!lead.convention)
        lead = convention_by_symbols(survey, plugin);
    if (!lead.convention)
        return (lead_list){0};
    member_list hosts = definers_of(survey, lead.convention->host_export);
    list_each (host, hosts) {
        lead.opener = *host;
        add_lead(&ranking, lead);
    }
    lead_list leads = ranked(&ranking);
    lead.opener = NULL;
    if (!leads.count &&
        platform_has_host(&survey->artifact->platform, lead.convention) != ANSWER_NO)
        list_add(arena, &leads, lead);
    return leads;
}

/*
 * libcrypto imports dlopen too, and a library that has forgotten -lcrypto is not its plugin. So the
 * more a file looks like a plain library, the more the other must look like a host.
 */
static struct member *host_behind(struct member *definer, const struct member *plugin)
{
    struct member *program = definer->library->program;
    if (definer->kind == ELTOOL_KIND_PROGRAM)
        return definer->can_open ? definer : NULL;
    if (!is_named_as_plugin(plugin)) {
        bool is_apart = !is_made_for_linking(plugin) && !share_a_folder(definer, plugin);
        return definer->opens && is_apart ? definer : NULL;
    }
    if (!definer->opens && program && program->opens)
        return program;
    return definer->can_open ? definer : NULL;
}

/* A Python module is no plugin of whatever has the zlib that it forgot. */
static bool may_come_from_host(const struct member *plugin, const char *symbol)
{
    const struct convention *convention = plugin->mark.convention;
    return !convention || convention->has_common_entry || matches_any(convention->symbols, symbol);
}

static lead_list leads_by_exports(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    list_each (symbol, plugin->lacking_symbols) {
        member_list definers = definers_of(survey, *symbol);
        list_each (definer, definers) {
            struct lead first = {EVIDENCE_EXPORTS, .opener = host_behind(*definer, plugin),
                                 .clue = *symbol};
            bool fits = first.opener && may_come_from_host(plugin, *symbol);
            struct lead *lead = fits ? add_lead(&ranking, first) : NULL;
            if (lead)
                lead->symbols++;
        }
    }
    return ranked(&ranking);
}

static lead_list leads_by_mention(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    (void)survey;
    list_each (mentioner, plugin->mentioners)
        add_lead(&ranking, (struct lead){EVIDENCE_MENTION, .opener = mentioner->opener,
                                         .clue = mentioner->mention->path});
    return ranked(&ranking);
}

static void add_loaders_of(struct ranking *ranking, const struct member *library, const char *name)
{
    struct lead lead = {EVIDENCE_LIBRARY, .opener = library->library->program, .clue = name};
    if (lead.opener && lead.opener->can_open)
        add_lead(ranking, lead);
    list_each (mentioner, library->mentioners) {
        lead.opener = mentioner->opener;
        add_lead(ranking, lead);
    }
}

/* A plain library that lacks a RUNPATH is no plugin of whatever loads what it needs. */
static lead_list leads_by_library(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    if (is_made_for_linking(plugin) || plugin->mark.convention)
        return (lead_list){0};
    list_each (name, plugin->lacking_libraries) {
        member_list libraries = members_called(survey, *name);
        list_each (library, libraries)
            if ((*library)->opens || (*library)->mentioners.count || is_named_as_plugin(plugin))
                add_loaders_of(&ranking, *library, *name);
    }
    return ranked(&ranking);
}

static void add_host_of(struct ranking *ranking, const struct member *neighbour)
{
    if (!neighbour || !shows_its_host(neighbour))
        return;
    const struct lead *its = &neighbour->placement.lead;
    add_lead(ranking, (struct lead){EVIDENCE_NEIGHBOUR, .opener = its->opener,
                                    .convention = its->convention, .clue = neighbour->path});
}

static lead_list leads_by_neighbour(const struct survey *survey, const struct member *plugin,
                                    struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    if (is_named_as_plugin(plugin))
        add_host_of(&ranking,
                    map_get_bytes(&survey->plugin_folders, plugin->path, folder_length(plugin)));
    list_each (symbol, plugin->lacking_symbols) {
        member_list definers = definers_of(survey, *symbol);
        list_each (definer, definers)
            if (!is_made_for_linking(plugin))
                add_host_of(&ranking, *definer);
    }
    return ranked(&ranking);
}

/* The programs that can open a library come first, and otherwise the user's order counts. */
static lead_list leads_by_bundle(const struct survey *survey, const struct member *plugin,
                                 struct arena *arena)
{
    lead_list leads = {0};
    for (int can_open = 1; can_open >= 0; can_open--) {
        list_each (path, survey->artifact->platform.likely_hosts) {
            struct member *program = member_at(survey, *path);
            if (program && program->can_open == can_open && could_open(program, plugin))
                list_add(arena, &leads,
                         (struct lead){EVIDENCE_BUNDLE, program->path, .opener = program});
        }
    }
    return leads;
}

enum {
    MOST_LEADS = 6
};

const struct kind_of_evidence kinds_of_evidence[] = {
    [EVIDENCE_OPTION] = {.assumes = PLUGINS_IN_ANY_FOLDER},
    [EVIDENCE_CONVENTION] = {leads_by_convention, MOST_LEADS, PLUGINS_OF_THE_HOST},
    [EVIDENCE_EXPORTS] = {leads_by_exports, MOST_LEADS, PLUGINS_OF_THE_HOST},
    [EVIDENCE_MENTION] = {leads_by_mention, MOST_LEADS, WHAT_THE_HOST_NAMES},
    [EVIDENCE_LIBRARY] = {leads_by_library, MOST_LEADS, PLUGINS_OF_THE_HOST},
    [EVIDENCE_NEIGHBOUR] = {leads_by_neighbour, MOST_LEADS, PLUGINS_OF_THE_HOST},
    [EVIDENCE_BUNDLE] = {leads_by_bundle, SIZE_MAX, ANY_LIBRARY},
};
