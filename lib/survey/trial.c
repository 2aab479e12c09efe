/* Following a lead: opening the plugin in that host, after what else it may count on. */
#include "elf/linkage.h"
#include "platform/lacks.h"
#include "process/build.h"
#include "process/search.h"
#include "process/undefined.h"
#include "survey/file_names.h"
#include "survey/steps.h"

/* A round finds libraries, and the next symbols. What those lack in turn takes another round. */
enum {
    MOST_ROUNDS = 4
};

struct trial {
    struct survey *survey;
    struct eltool_target *target;
    struct member *plugin;
    struct placement placement;
    enum assumption assumes;
    struct platform platform;
    struct map opened; /* by their paths */
    struct arena scratch;
};

struct hosting with_assumed_call(struct arena *arena, struct hosting hosting, const char *path,
                                 bool global)
{
    struct hosting longer = hosting;
    longer.calls = (dlopen_list){0};
    list_each (call, hosting.calls)
        list_add(arena, &longer.calls, *call);
    list_add(arena, &longer.calls, (struct dlopen_call){path, global, .is_assumed = true});
    return longer;
}

typedef LIST(struct found_library) found_list;

/* The parts are searched for once, however many symbols are lacking. */
static const found_list *parts_of(struct eltool_process *process, const char *family)
{
    found_list *parts = map_get(&process->families, family);
    if (parts || !(parts = arena_new(&process->arena, found_list, 1)))
        return parts;
    text_list names = split_text(&process->arena, family, " ", false);
    list_each (name, names)
        list_add(&process->arena, parts, find_for_dlopen(process, process->file, *name));
    map_add(&process->arena, &process->families, family, parts);
    return parts;
}

static const char *part_with(struct eltool_process *process, const char *family, const char *symbol)
{
    const found_list *parts = parts_of(process, family);
    for (size_t i = 0; parts && i < parts->count; i++)
        if (parts->items[i].object &&
            object_exports(parts->items[i].object, symbol, &process->arena))
            return parts->items[i].path;
    return NULL;
}

const char *libc_part_with(struct eltool_process *process, const char *symbol)
{
    return part_with(process, process->traits->libc_family, symbol);
}

/* The C library stands in for a host that is not there: it is the least that any host has. */
static struct hosting hosting_by_libc(struct trial *trial)
{
    struct arena *arena = &trial->plugin->arena;
    struct eltool_process *process =
        build_hosted(trial->target, &(struct hosting){0}, trial->plugin->path);
    const char *libc =
        process && !process_failed(process) ? libc_part_with(process, "malloc") : NULL;
    struct hosting hosting = {arena_text(arena, libc), .is_assumed = true,
                              .launcher_folders = hosting_alone(trial->plugin).launcher_folders};
    close_trial(process, arena);
    return hosting;
}

static bool loads(const struct member *member, const struct library *library)
{
    list_each (loaded, member->loads)
        if (*loaded == library)
            return true;
    return false;
}

static bool could_come_first(const struct member *other, const struct member *plugin)
{
    return other->kind == ELTOOL_KIND_LIBRARY && other->has_process &&
           other->machine == plugin->machine && other->library != plugin->library &&
           !loads(other, plugin->library);
}

/* By the plugin's opener, or by whatever opens that. */
static bool is_opened_by_name(const struct trial *trial, const struct member *other)
{
    const struct member *opener = trial->placement.lead.opener;
    if (!opener)
        return false;
    list_each (mentioner, opener->mentioners)
        if (mentioner->opener == other || is_mentioned_by(other, mentioner->opener))
            return true;
    return is_mentioned_by(other, opener);
}

static bool uses_exports_of(const struct survey *survey, const struct member *user,
                            const struct lead *lead)
{
    list_each (symbol, user->lacking_symbols) {
        member_list definers = definers_of(survey, *symbol);
        list_each (definer, definers)
            if (*definer == lead->opener ||
                (lead->evidence == EVIDENCE_PROCESS && loads(lead->opener, (*definer)->library)))
                return true;
    }
    return false;
}

static bool is_fellow_plugin(const struct trial *trial, const struct member *other)
{
    const struct lead *lead = &trial->placement.lead;
    const struct convention *convention = trial->plugin->mark.convention;
    if (trial->assumes == ANY_LIBRARY)
        return !other->library->program;
    if (convention && !convention->opens_globally)
        return false;
    if (convention && other->mark.convention == convention)
        return true;
    bool is_beside =
        trial->assumes == PLUGINS_IN_ANY_FOLDER || share_a_folder(other, trial->plugin);
    bool is_named_alike =
        starts_with(other->name, "lib") == starts_with(trial->plugin->name, "lib");
    if (is_beside && is_named_alike && is_named_as_plugin(other) && !other->library->needer)
        return true;
    return lead->opener && !is_made_for_linking(other) &&
           uses_exports_of(trial->survey, other, lead);
}

/* libawt opens one of its toolkits, and what needs libawt counts on that. The JVM shares nothing.
 */
static bool is_opened_by_own_library(const struct trial *trial, const struct member *other)
{
    const struct lead *lead = &trial->placement.lead;
    bool is_local = lead->convention && !lead->convention->opens_globally;
    list_each (mentioner, other->mentioners)
        if (loads(trial->plugin, mentioner->opener->library) &&
            !(is_local && mentioner->opener == lead->opener))
            return true;
    return false;
}

static bool may_supply_symbols(const struct trial *trial, const struct member *other)
{
    if (trial->assumes == WHAT_THE_HOST_NAMES && is_opened_by_name(trial, other))
        return true;
    return is_fellow_plugin(trial, other) || is_opened_by_own_library(trial, other);
}

static bool may_supply_library(const struct trial *trial, const struct member *other)
{
    return is_fellow_plugin(trial, other) || is_opened_by_name(trial, other);
}

static void open_first(struct trial *trial, const char *path)
{
    struct arena *arena = &trial->plugin->arena;
    if (map_get(&trial->opened, path))
        return;
    path = arena_text(arena, path);
    map_add(&trial->scratch, &trial->opened, path, path);
    trial->placement.hosting = with_assumed_call(arena, trial->placement.hosting, path, true);
}

/* False if none of the others may be counted on. */
static bool open_one_of(struct trial *trial, member_list others,
                        bool (*may_supply)(const struct trial *, const struct member *))
{
    const struct member *nearest = NULL;
    list_each (other, others)
        if (map_get(&trial->opened, (*other)->path))
            return true;
    list_each (other, others) {
        bool is_nearer =
            !nearest || nearness(*other, trial->plugin) > nearness(nearest, trial->plugin);
        if (is_nearer && could_come_first(*other, trial->plugin) && may_supply(trial, *other))
            nearest = *other;
    }
    if (nearest)
        open_first(trial, nearest->path);
    return nearest;
}

static void supply_libraries(struct trial *trial, const struct eltool_process *process)
{
    list_each (problem, process->problems)
        if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY && is_judged(process, problem->object))
            open_one_of(trial, members_called(trial->survey, problem->subject), may_supply_library);
}

/*
 * A program that is not known may well have loaded libm and the like. Parts that are opened by name
 * also leave rare calls of the compiler's support libraries to lazy binding, as those of MKL do.
 */
static const char *common_library_for(const struct trial *trial, struct eltool_process *process,
                                      const struct undefined *undefined)
{
    const struct reference *reference = undefined->reference;
    bool is_named = trial->assumes == WHAT_THE_HOST_NAMES;
    if (!is_named && !trial->platform.absent_host)
        return NULL;
    const char *path = libc_part_with(process, reference->name);
    if (path || !is_named || !is_bound_lazily(process, undefined))
        return path;
    return part_with(process, "libgcc_s.so.1 libatomic.so.1", reference->name);
}

static void supply_symbols(struct trial *trial, struct eltool_process *process)
{
    undefined_list undefined = undefined_references(process);
    list_each (each, undefined) {
        const char *symbol = each->reference->name;
        if (platform_has_symbol(&trial->platform, symbol, false) != ANSWER_NO)
            continue;
        if (open_one_of(trial, definers_of(trial->survey, symbol), may_supply_symbols))
            continue;
        const char *part = common_library_for(trial, process, each);
        if (part)
            open_first(trial, part);
    }
}

/* Says whether there is more to open. What the user says is opened is all that is. */
static bool run_round(struct trial *trial, bool may_add)
{
    struct placement *placement = &trial->placement;
    size_t calls = placement->hosting.calls.count;
    struct eltool_process *process =
        build_hosted(trial->target, &placement->hosting, trial->plugin->path);
    placement->faults = process ? count_faults(&trial->platform, process) : SIZE_MAX;
    may_add &= placement->faults && placement->faults != SIZE_MAX && placement->hosting.host &&
               !trial->target->dlopen_calls.count;
    if (may_add)
        supply_libraries(trial, process);
    if (may_add && placement->hosting.calls.count == calls)
        supply_symbols(trial, process);
    bool has_more = placement->hosting.calls.count > calls;
    if (!has_more && placement->faults != SIZE_MAX)
        fill_placement(trial->survey, trial->plugin, placement, process);
    close_trial(process, &trial->plugin->arena);
    return has_more;
}

struct placement try_lead(struct survey *survey, struct eltool_target *target,
                          struct member *plugin, struct lead lead, struct hosting hosting)
{
    struct trial trial = {survey, target, plugin, .placement.lead = lead,
                          .assumes = kinds_of_evidence[lead.evidence].assumes};
    trial.placement.hosting = hosting.host ? hosting : hosting_by_libc(&trial);
    trial.platform = platform_for(survey, plugin, &trial.placement);
    for (int round = 1; run_round(&trial, round < MOST_ROUNDS); round++)
        continue;
    plugin->arena.exhausted |= trial.scratch.exhausted;
    arena_release(&trial.scratch);
    return trial.placement;
}
