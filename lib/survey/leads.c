/* The evidence that a library is a plugin, and whose. */
#include "survey/file_names.h"
#include "survey/steps.h"

#define INTERPRETERS "libperl.so* libpython* libruby* liblua* libtcl* libphp* libjvm.so libR.so"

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

/* A library beside the list may be opened later, when all that is listed is there. */
static lead_list leads_by_list(const struct survey *survey, const struct member *plugin,
                               struct arena *arena)
{
    const struct library_order *order = plugin->order_list;
    lead_list leads = {0};
    (void)survey;
    if (!order || !could_open(order->program, plugin))
        return leads;
    enum strength strength = is_listed(order, plugin) ? PROOF : GUESS;
    if (strength == PROOF || plugin->placement.faults)
        list_add(arena, &leads,
                 (struct lead){EVIDENCE_LIST, order->program->path, order->program,
                               .clue = order->path, .strength = strength});
    return leads;
}

/*
 * A library for plugins uses the host's symbols as they do, but has no entry point. A package may
 * hold such a library alone, as that of Boost.Python does.
 */
static struct lead convention_by_symbols(const struct survey *survey, const struct member *plugin)
{
    list_each (convention, survey->followed)
        list_each (symbol, plugin->lacking_symbols)
            if (has_prefix_of(*convention, *symbol))
                return (struct lead){EVIDENCE_CONVENTION, .convention = *convention,
                                     .clue = *symbol};
    list_each (convention, survey->conventions)
        list_each (symbol, plugin->lacking_symbols)
            if (survey->artifact->platform.dependencies && convention->symbols.count > 1 &&
                !plugin->lacking_libraries.count && has_prefix_of(convention, *symbol))
                return (struct lead){EVIDENCE_CONVENTION, .convention = convention,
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
    lead.strength = plugin->mark.convention ? PROOF : LIKELY;
    member_list hosts = definers_of(survey, lead.convention->host_export);
    /* An interpreter that a program is beats the same interpreter as a library, fit or not. */
    for (int is_program = 1; is_program >= 0 && !ranking.hosts.count; is_program--) {
        list_each (host, hosts) {
            lead.opener = *host;
            if (((*host)->kind == ELTOOL_KIND_PROGRAM) == is_program)
                add_lead(&ranking, lead);
        }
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

static bool needs_interpreter(const struct member *member)
{
    list_each (library, member->placement.needs)
        if (is_word_of(INTERPRETERS, (*library)->soname))
            return true;
    list_each (name, member->lacking_libraries)
        if (is_word_of(INTERPRETERS, *name))
            return true;
    return false;
}

void find_embedders(struct survey *survey)
{
    list_each (each, survey->members) {
        struct member *member = *each;
        if (!needs_interpreter(member))
            continue;
        member->embeds_interpreter |= member->kind == ELTOOL_KIND_PROGRAM;
        list_each (symbol, member->lacking_symbols) {
            member_list definers = definers_of(survey, *symbol);
            list_each (definer, definers)
                (*definer)->embeds_interpreter |= (*definer)->kind == ELTOOL_KIND_PROGRAM;
        }
    }
}

/*
 * An entry point has settled which interpreter a module is for, and the module is no plugin of
 * whatever has the zlib that it forgot. But a program may embed an interpreter, and give the
 * module symbols of its own.
 */
static bool may_come_from(const struct survey *survey, const struct member *plugin,
                          const struct library *definer, const char *symbol)
{
    const struct convention *convention = plugin->mark.convention;
    if (is_among_texts(plugin->lacking_libraries, definer->soname))
        return false;
    if (!convention)
        return true;
    if (!has_prefix_of(convention, symbol) && definer->member &&
        (convention->has_common_entry ? definer->member->kind == ELTOOL_KIND_PROGRAM
                                      : definer->member->embeds_interpreter))
        return true;
    return matches_any(convention->symbols, symbol)
               ? !definers_of(survey, convention->host_export).count
               : convention->has_common_entry;
}

static lead_list leads_by_exports(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    const struct convention *convention = plugin->mark.convention;
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    list_each (symbol, plugin->lacking_symbols) {
        member_list definers = definers_of(survey, *symbol);
        list_each (definer, definers) {
            struct lead first = {EVIDENCE_EXPORTS, .opener = host_behind(*definer, plugin),
                                 .clue = *symbol};
            if (convention && !convention->has_common_entry &&
                !matches_any(convention->symbols, *symbol) &&
                !is_definer_of(survey, convention->host_export, *definer))
                first.embeds_interpreter = (first.convention = convention);
            bool fits = first.opener && may_come_from(survey, plugin, (*definer)->library, *symbol);
            struct lead *lead = fits ? add_lead(&ranking, first) : NULL;
            if (lead)
                lead->symbols++;
        }
    }
    return ranked(&ranking);
}

/* What one library could give to the plugin. */
struct offer {
    const struct library *library;
    const char *first;
    size_t symbols;
};

/* A library like libfoo.so has rather forgotten to link one that is beside it, or is the target's.
 */
static bool may_serve_plugins(const struct library *definer, const struct member *plugin)
{
    const struct member *member = definer->member;
    return is_named_as_plugin(plugin) ||
           (member && (member->opens || !share_a_folder(member, plugin)));
}

/* Programs come first whose processes have most of what the plugin lacks. */
static lead_list leads_by_process(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    struct map by_library = {0};
    LIST(struct offer *) offers = {0};
    if (is_made_for_linking(plugin))
        return (lead_list){0};
    list_each (symbol, plugin->lacking_symbols) {
        library_list definers = all_definers_of(survey, *symbol, arena);
        list_each (definer, definers) {
            struct offer *offer = may_serve_plugins(*definer, plugin) &&
                                          may_come_from(survey, plugin, *definer, *symbol)
                                      ? map_record(arena, &by_library, &(*definer)->id,
                                                   sizeof(struct file_id), struct offer)
                                      : NULL;
            if (offer && !offer->symbols++) {
                *offer = (struct offer){*definer, *symbol, 1};
                list_add(arena, &offers, offer);
            }
        }
    }
    list_each (offer, offers) {
        struct member *own = (*offer)->library->member;
        member_list programs = own && own->kind == ELTOOL_KIND_PROGRAM && own->can_open
                                   ? (member_list){&own, .count = 1}
                                   : (*offer)->library->opening_programs;
        list_each (program, programs) {
            struct lead *lead =
                add_lead(&ranking, (struct lead){EVIDENCE_PROCESS, .opener = *program,
                                                 .clue = (*offer)->first});
            if (lead)
                lead->symbols += (*offer)->symbols;
        }
    }
    return ranked(&ranking);
}

/* A name that one program holds and one file has is no accident. */
static bool is_mentioned_by_one_program(const struct member *plugin)
{
    return plugin->mentioners.count == 1 &&
           plugin->mentioners.items[0].opener->kind == ELTOOL_KIND_PROGRAM &&
           !plugin->library->needer && !plugin->has_namesake;
}

static lead_list leads_by_mention(const struct survey *survey, const struct member *plugin,
                                  struct arena *arena)
{
    struct ranking ranking = {.plugin = plugin, .arena = arena};
    (void)survey;
    list_each (mentioner, plugin->mentioners)
        add_lead(&ranking, (struct lead){EVIDENCE_MENTION, .opener = mentioner->opener,
                                         .clue = mentioner->mention->path,
                                         .strength = is_mentioned_by_one_program(plugin) ? PROOF
                                                     : plugin->mentioners.count == 1     ? LIKELY
                                                                                         : GUESS});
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

/* In the order in which they are tried. */
/* clang-format off */
const struct kind_of_evidence kinds_of_evidence[EVIDENCE_COUNT] = {
    [EVIDENCE_OPTION] = {NULL, ALWAYS, PROOF, PLUGINS_IN_ANY_FOLDER, false, 0,
        "the host was named"},
    [EVIDENCE_LIST] = {leads_by_list, ALWAYS, GUESS, PLUGINS_OF_THE_HOST, false, 1,
        "the host opens the libraries of %s"},
    [EVIDENCE_CONVENTION] = {leads_by_convention, ALWAYS, LIKELY, PLUGINS_OF_THE_HOST, false, MOST_LEADS, NULL},
    [EVIDENCE_EXPORTS] = {leads_by_exports, IF_IT_LACKS, LIKELY, PLUGINS_OF_THE_HOST, false, MOST_LEADS,
        "it uses the host's export %s"},
    [EVIDENCE_PROCESS] = {leads_by_process, IF_IT_LACKS, GUESS, PLUGINS_OF_THE_HOST, false, MOST_LEADS,
        "it uses %s, which the host's process has"},
    [EVIDENCE_MENTION] = {leads_by_mention, IF_IT_LACKS_OR_IS_ALONE, GUESS, WHAT_THE_HOST_NAMES, false, MOST_LEADS,
        "the host holds the string %s"},
    [EVIDENCE_LIBRARY] = {leads_by_library, IF_IT_LACKS, GUESS, PLUGINS_OF_THE_HOST, false, MOST_LEADS,
        "the host loads %s, which it needs"},
    [EVIDENCE_NEIGHBOUR] = {leads_by_neighbour, IF_IT_HAS_NO_HOST, GUESS, PLUGINS_OF_THE_HOST, true, MOST_LEADS,
        "it goes with the host's plugin %s"},
    [EVIDENCE_BUNDLE] = {leads_by_bundle, ALWAYS, LIKELY, ANY_LIBRARY, true, SIZE_MAX, NULL},
};
/* clang-format on */
