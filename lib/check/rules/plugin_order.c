/*
 * Only two things carry over from a local plugin and can stop the next plugin: a name that is
 * taken, and static TLS that is used up. So few orders need to be tried.
 */

#include "check/rules/rules.h"
#include "process/build.h"

static bool meets_others(const struct member *member)
{
    const struct placement *placement = &member->placement;
    return placement->hosting.host && !placement->faults && !member->library->needer &&
           !is_chosen_by_name(member) && placement->lead.evidence != EVIDENCE_PROCESS &&
           !member->order_list;
}

group_list plugins_by_host(struct check *check)
{
    struct arena *arena = &check->arena;
    group_list groups = {0};
    struct map by_host = {0};
    list_each (member, check->survey->members) {
        if (!meets_others(*member))
            continue;
        const struct lead *lead = &(*member)->placement.lead;
        const char *host = lead->host ? lead->host : lead->convention->kind;
        member_list *group = map_record(arena, &by_host, host, strlen(host), member_list);
        if (group && !group->count)
            list_add(arena, &groups, group);
        if (group)
            list_add(arena, group, *member);
    }
    return groups;
}

enum {
    MOST_NAMESAKES = 8 /* of one SONAME that each plugin is tried after */
};

struct namesake {
    const struct library *library;
    const struct member *plugin; /* the first that brings the library in */
};

typedef LIST(struct namesake) namesake_list;

/* Copies of one build are tried once. */
static bool export_alike(const struct library *a, const struct library *b)
{
    if (a == b || !a->member || !b->member)
        return a == b;
    size_t count = a->member->odd_hashes.count;
    return count && count == b->member->odd_hashes.count &&
           !memcmp(a->member->odd_hashes.items, b->member->odd_hashes.items,
                   count * sizeof(uint32_t));
}

static void add_namesake(struct arena *arena, struct map *by_soname, struct namesake namesake)
{
    const char *soname = namesake.library->soname;
    namesake_list *namesakes =
        soname ? map_record(arena, by_soname, soname, strlen(soname), namesake_list) : NULL;
    if (!namesakes || namesakes->count == MOST_NAMESAKES)
        return;
    list_each (known, *namesakes)
        if (export_alike(known->library, namesake.library))
            return;
    list_add(arena, namesakes, namesake);
}

static const char *first_lack(const struct platform *platform, struct eltool_process *process)
{
    list_each (problem, process->problems)
        if (problem->kind != ELTOOL_PROBLEM_STATIC_TLS && is_fault(platform, process, problem))
            return problem->subject;
    undefined_list missing = missing_symbols(platform, process);
    return missing.count ? missing.items[0].reference->name : NULL;
}

/* What the plugin would lack if it came after the other, or NULL. */
static const char *lack_after(struct check *check, const struct member *plugin,
                              const struct member *earlier)
{
    struct platform platform = platform_for(check->survey, plugin, &plugin->placement);
    struct hosting hosting =
        with_assumed_call(&check->arena, plugin->placement.hosting, earlier->path, false);
    struct eltool_process *process = build_hosted(check->survey->target, &hosting, plugin->path);
    const char *lack = process && !process_failed(process) ? first_lack(&platform, process) : NULL;
    lack = arena_text(&check->arena, lack);
    close_trial(process, &check->arena);
    return lack;
}

static void try_after_namesakes(struct check *check, const struct member *plugin,
                                const struct library *own, namesake_list namesakes)
{
    list_each (other, namesakes) {
        const char *lack =
            export_alike(other->library, own) ? NULL : lack_after(check, plugin, other->plugin);
        if (!lack)
            continue;
        check->path = plugin->path;
        report(check, own->soname, "ship one build of it, or give the two different SONAMEs",
               "cannot be opened after %s, which loads %s in place of %s, so that %s is missing",
               other->plugin->path, path_of(other->library), path_of(own), lack);
        return;
    }
}

static void check_sonames(struct check *check, member_list plugins)
{
    struct map by_soname = {0};
    list_each (plugin, plugins)
        list_each (library, (*plugin)->placement.loads)
            add_namesake(&check->arena, &by_soname, (struct namesake){*library, *plugin});
    list_each (plugin, plugins) {
        size_t findings = check->findings.count;
        list_each (library, (*plugin)->placement.loads) {
            const char *soname = (*library)->soname;
            const namesake_list *namesakes = soname ? map_get(&by_soname, soname) : NULL;
            if (namesakes && check->findings.count == findings)
                try_after_namesakes(check, *plugin, *library, *namesakes);
        }
    }
}

/* The plugins that take static TLS for a library which no earlier plugin has loaded. */
static member_list takers_of_static_tls(struct arena *arena, member_list plugins)
{
    member_list takers = {0};
    struct map owners = {0};
    list_each (plugin, plugins) {
        size_t count = owners.count;
        list_each (owner, (*plugin)->placement.static_tls)
            map_add_bytes(arena, &owners, owner, sizeof(struct library *), *owner);
        if (owners.count > count)
            list_add(arena, &takers, *plugin);
    }
    return takers;
}

static void report_static_tls(struct check *check, struct eltool_process *process,
                              const struct problem *problem, member_list takers)
{
    size_t first_load = process->loads.count - takers.count, failing = 0;
    text_list earlier = {0};
    while (failing < takers.count &&
           process->loads.items[first_load + failing] != problem->object->load)
        list_add(&check->arena, &earlier, takers.items[failing++]->path);
    if (!failing || failing == takers.count)
        return;
    check->path = takers.items[failing]->path;
    report(check, problem->subject, arena_text(&check->arena, problem->advice),
           "cannot be opened after %s: it %s", join_texts(&check->arena, earlier, earlier.count),
           problem->message);
}

static void check_static_tls_of_all(struct check *check, member_list plugins)
{
    member_list takers = takers_of_static_tls(&check->arena, plugins);
    if (takers.count < 2)
        return;
    const struct member *last = takers.items[takers.count - 1];
    struct hosting hosting = last->placement.hosting;
    for (size_t i = 0; i < takers.count - 1; i++)
        hosting = with_assumed_call(&check->arena, hosting, takers.items[i]->path, false);
    struct eltool_process *process = build_hosted(check->survey->target, &hosting, last->path);
    for (size_t i = 0; process && !process_failed(process) && i < process->problems.count; i++) {
        if (process->problems.items[i].kind == ELTOOL_PROBLEM_STATIC_TLS) {
            report_static_tls(check, process, &process->problems.items[i], takers);
            break;
        }
    }
    close_trial(process, &check->arena);
}

void check_plugin_order(struct check *check)
{
    group_list groups = plugins_by_host(check);
    list_each (group, groups) {
        check_sonames(check, **group);
        check_static_tls_of_all(check, **group);
    }
}
