#include "survey/groups.h"

static bool meets_others(const struct member *member)
{
    const struct placement *placement = &member->placement;
    return placement->hosting.host && !placement->faults && !member->library->needer &&
           placement->lead.evidence != EVIDENCE_MENTION;
}

group_list plugins_by_host(const struct survey *survey, struct arena *arena)
{
    group_list groups = {0};
    struct map by_host = {0};
    list_each (member, survey->members) {
        if (!meets_others(*member))
            continue;
        const struct lead *lead = &(*member)->placement.lead;
        const char *host = lead->host ? lead->host : lead->convention->kind;
        member_list *group = map_get(&by_host, host);
        if (!group && (group = arena_new(arena, member_list, 1))) {
            map_add(arena, &by_host, host, group);
            list_add(arena, &groups, group);
        }
        if (group)
            list_add(arena, group, *member);
    }
    return groups;
}
