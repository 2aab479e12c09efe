/* What each member is taken to be, with the evidence in words. */
#include "survey/steps.h"

static const char *by_convention(struct arena *arena, const struct member *member,
                                 const struct lead *lead)
{
    const char *verb = member->mark.convention && !member->mark.is_import ? "exports" : "uses";
    return arena_printf(arena, "it %s %s, as %s does%s", verb, lead->clue, lead->convention->kind,
                        lead->host ? "" : "; the host is not in the tree");
}

static const char *in_words(struct arena *arena, const struct member *member,
                            const struct lead *lead)
{
    const char *words = kinds_of_evidence[lead->evidence].words,
               *place = words ? strstr(words, "%s") : NULL;
    if (lead->evidence == EVIDENCE_CONVENTION)
        return by_convention(arena, member, lead);
    if (!place)
        return words;
    const char *more =
        lead->symbols > 1 ? arena_printf(arena, " and %zu more", lead->symbols - 1) : "";
    return arena_printf(arena, "%.*s%s%s%s", (int)(place - words), words, lead->clue, more,
                        place + strlen("%s"));
}

static const char *with_companions(struct arena *arena, const char *evidence,
                                   const struct hosting *hosting)
{
    text_list names = {0};
    list_each (call, hosting->calls)
        if (call->is_assumed)
            list_add(arena, &names, base_name(call->name));
    if (!names.count)
        return evidence;
    return arena_join(arena, evidence,
                      "; assumed to be open: ", join_texts(arena, names, names.count));
}

static const char *why_library(struct arena *arena, const struct member *member)
{
    const struct placement *placement = &member->placement;
    const char *needer = member->library->needer->path;
    if (!placement->lead.evidence)
        return arena_printf(arena, "%s needs it", needer);
    const char *why = in_words(arena, member, &placement->lead);
    return arena_printf(arena, "%s needs it; it is judged as a plugin%s%s: %s", needer,
                        placement->lead.host ? " of " : "",
                        placement->lead.host ? placement->lead.host : "",
                        with_companions(arena, why, &placement->hosting));
}

/* A library that fares worse in the host that names it is judged alone, but is a plugin. */
static struct lead lead_to_host(const struct survey *survey, const struct member *member,
                                struct arena *arena)
{
    if (member->placement.lead.evidence)
        return member->placement.lead;
    lead_list leads = kinds_of_evidence[EVIDENCE_MENTION].find(survey, member, arena);
    return leads.count ? leads.items[0] : (struct lead){0};
}

struct eltool_role role_of(const struct survey *survey, const struct member *member,
                           struct arena *arena)
{
    struct eltool_role role = {.file = member->path, .kind = ELTOOL_ROLE_PROGRAM};
    if (member->kind != ELTOOL_KIND_LIBRARY) {
        role.evidence = member->launcher ? arena_printf(arena, "%s sets its LD_LIBRARY_PATH",
                                                        member->launcher->path)
                                         : NULL;
        return role;
    }
    if (member->library->needer) {
        role.kind = ELTOOL_ROLE_LIBRARY;
        role.evidence = why_library(arena, member);
        return role;
    }
    struct lead lead = lead_to_host(survey, member, arena);
    role.kind = lead.evidence ? ELTOOL_ROLE_PLUGIN : ELTOOL_ROLE_UNREFERENCED;
    role.host = lead.host;
    role.evidence =
        with_companions(arena, in_words(arena, member, &lead), &member->placement.hosting);
    return role;
}

/* A module is imported by whoever wants it, and so is not optional. */
static bool is_optional_plugin(const struct member *member)
{
    return member->placement.lead.host && !member->mark.convention;
}

bool is_optional(const struct member *member)
{
    const struct library *library = member->library;
    list_each (loader, library->loaders)
        if (*loader != member && !(*loader)->library->needer && !is_optional_plugin(*loader))
            return false;
    return !library->program && (library->needer || is_optional_plugin(member));
}

const char *init_function_of(const struct member *member)
{
    const struct mark *mark = &member->mark;
    return mark->convention && !mark->is_import && !starts_with(mark->symbol, "Java_")
               ? mark->symbol
               : NULL;
}
