/* What a target must offer to a tree as a whole, and the best tag for that. */
#include <stdlib.h>

#include "check/needs.h"
#include "platform/versions.h"

typedef LIST(struct eltool_requirement) requirement_list;

struct summary {
    struct arena *arena;
    profile_list profiles;
    const struct tree_needs *needs;
    requirement_list rows;
};

static void add_row(struct summary *summary, struct eltool_requirement row)
{
    list_add(summary->arena, &summary->rows, row);
}

static bool is_from_target(const struct summary *summary, const struct tree_need *need)
{
    return !map_get(&summary->needs->shipped, base_name(need->library));
}

static int compare_values(const void *left, const void *right)
{
    const struct eltool_requirement *a = left, *b = right;
    return strcmp(a->value, b->value);
}

static void sort_from(struct summary *summary, size_t first)
{
    if (summary->rows.count > first)
        qsort(summary->rows.items + first, summary->rows.count - first, sizeof *summary->rows.items,
              compare_values);
}

static void add_libraries(struct summary *summary)
{
    size_t first = summary->rows.count;
    list_each (need, summary->needs->needs)
        if (!need->version && !need->barred_by && is_from_target(summary, need))
            add_row(summary, (struct eltool_requirement){ELTOOL_REQUIRES_LIBRARY, need->library,
                                                         need->file, NULL});
    sort_from(summary, first);
}

static void add_versions(struct summary *summary)
{
    struct arena *arena = summary->arena;
    struct map newest = {0}, told = {0};
    size_t first = summary->rows.count;
    list_each (need, summary->needs->needs)
        if (need->version && is_from_target(summary, need))
            note_newest(arena, &newest, need->version);
    list_each (need, summary->needs->needs) {
        bool is_newest = need->version && is_from_target(summary, need) &&
                         same_text(need->version, newest_like(arena, &newest, need->version));
        if (is_newest && map_add(arena, &told, need->version, need))
            add_row(summary, (struct eltool_requirement){ELTOOL_REQUIRES_VERSION, need->version,
                                                         need->file, need->symbol});
    }
    sort_from(summary, first);
}

static bool is_unpromised(const struct summary *summary, const struct tree_need *need,
                          const struct profile *profile, text_list ceilings)
{
    if (need->barred_by)
        return need->barred_by == profile;
    if (!need->version)
        return !matches_any(profile->libraries, need->library) &&
               !map_get(&summary->needs->loaders, need->library);
    const char *ceiling = ceiling_among(ceilings, need->version);
    return ceiling && advice_if_above(need->version, ceiling);
}

/* The first need that rules a profile out, or NULL. */
static const struct tree_need *obstacle_to(const struct summary *summary,
                                           const struct profile *profile, text_list ceilings)
{
    list_each (need, summary->needs->needs)
        if (is_from_target(summary, need) && is_unpromised(summary, need, profile, ceilings))
            return need;
    return NULL;
}

static const char *subject_of(struct arena *arena, const struct tree_need *need)
{
    if (need->symbol && need->version)
        return arena_join(arena, need->symbol, "@", need->version);
    if (need->symbol)
        return need->symbol;
    return need->version ? need->version : need->library;
}

/* musl has no versions of symbols, so nothing shows that a release before its newest would do. */
static bool is_candidate(const struct summary *summary, const struct profile *profile)
{
    const struct profile *newest = &summary->profiles.items[summary->profiles.count - 1];
    bool has_musl = same_text(summary->needs->libcs[0].name, "musl");
    return has_musl ? profile == newest : !is_for_musl(profile);
}

static void add_tag(struct summary *summary)
{
    const struct machine *machine = summary->needs->machine;
    const struct tree_need *reason = NULL;
    const char *name = "linux";
    list_each (profile, summary->profiles) {
        const text_list *ceilings = ceilings_for(profile, machine);
        if (!ceilings || !is_candidate(summary, profile))
            continue;
        const struct tree_need *obstacle = obstacle_to(summary, profile, *ceilings);
        if (!obstacle) {
            name = profile->name;
            break;
        }
        reason = obstacle;
    }
    add_row(summary,
            (struct eltool_requirement){
                ELTOOL_REQUIRES_TAG, arena_join(summary->arena, name, "_", machine->wheel_name),
                reason ? reason->file : NULL, reason ? subject_of(summary->arena, reason) : NULL});
}

static void summarize(struct summary *summary)
{
    const struct tree_needs *needs = summary->needs;
    const struct machine *machine = needs->machine;
    add_row(summary, (struct eltool_requirement){ELTOOL_REQUIRES_MACHINE,
                                                 machine ? machine->name : "unknown",
                                                 needs->first_file, NULL});
    for (size_t i = 0; i < COUNT_OF(needs->libcs) && needs->libcs[i].name; i++)
        add_row(summary, (struct eltool_requirement){ELTOOL_REQUIRES_LIBC, needs->libcs[i].name,
                                                     needs->libcs[i].file, NULL});
    add_libraries(summary);
    add_versions(summary);
    /* What brings its own glibc is a system, and no wheel. */
    if (machine && machine->wheel_name && !map_get(&needs->shipped, "libc.so.6"))
        add_tag(summary);
}

bool eltool_target_requirements(struct eltool_target *target, const char *path,
                                eltool_requirement_visitor *visit, void *data,
                                struct eltool_error *error)
{
    struct arena arena = {0};
    struct summary summary = {&arena, .profiles = read_profiles(&arena)};
    needs_by_machine all = {0};
    bool done = collect_needs(target, path, summary.profiles, &arena, &all, error);
    for (size_t i = 0; done && i < all.count; i++) {
        summary.needs = &all.items[i];
        summarize(&summary);
    }
    done = done && arena_held(&arena, path, error);
    for (size_t i = 0; done && i < summary.rows.count; i++)
        visit(&summary.rows.items[i], data);
    arena_release(&arena);
    return done;
}
