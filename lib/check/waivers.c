/*
 * Trying each waiver on each finding would be quadratic. So the findings are sorted in four ways,
 * in each of which those that share a glob's literal start or end lie together, and a waiver is
 * tried on the shortest of its four ranges.
 */
#include <fnmatch.h>
#include <stdlib.h>

#include "check/checker.h"

struct ordering {
    bool subject_first, backwards;
};

static const struct ordering orderings[] = {
    {false, false}, {true, false}, {false, true}, {true, true}};

struct entry {
    const char *key;
    size_t finding; /* the place in the list */
};

struct range {
    const struct entry *start, *end;
};

struct matcher {
    struct arena *arena;
    finding_list findings;
    struct entry *indexes[COUNT_OF(orderings)];
    bool *is_waived; /* for each finding */
};

static char *put_part(char *key, const char *text, bool backwards)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        *key++ = text[backwards ? length - 1 - i : i];
    *key++ = '\n';
    return key;
}

static const char *key_of(struct arena *arena, struct ordering ordering, const char *rule,
                          struct globs names)
{
    const char *file = without_dot(names.file);
    char *key = arena_new(arena, char, strlen(rule) + strlen(file) + strlen(names.subject) + 4);
    if (!key)
        return "";
    char *end = put_part(key, rule, false);
    end = put_part(end, ordering.subject_first ? names.subject : file, ordering.backwards);
    put_part(end, ordering.subject_first ? file : names.subject, ordering.backwards);
    return key;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->key, ((const struct entry *)b)->key);
}

static struct entry *index_findings(const struct matcher *matcher, struct ordering ordering)
{
    struct entry *entries = arena_new(matcher->arena, struct entry, matcher->findings.count);
    if (!entries)
        return NULL;
    for (size_t i = 0; i < matcher->findings.count; i++) {
        const struct eltool_finding *finding = matcher->findings.items[i];
        struct globs names = {finding->file, finding->subject};
        entries[i] =
            (struct entry){key_of(matcher->arena, ordering, finding->rule->name, names), i};
    }
    qsort(entries, matcher->findings.count, sizeof *entries, compare_entries);
    return entries;
}

/* The first entry for which a comparison with the prefix gives at least `least`. */
static const struct entry *bisect(struct range range, const char *prefix, size_t length, int least)
{
    while (range.start < range.end) {
        const struct entry *middle = range.start + (range.end - range.start) / 2;
        if (strncmp(middle->key, prefix, length) < least)
            range.start = middle + 1;
        else
            range.end = middle;
    }
    return range.start;
}

/* A finding that matches has the key of the globs, up to their first wildcard. */
static struct range candidates(const struct matcher *matcher, const char *rule, struct globs globs)
{
    struct range shortest = {0};
    for (size_t i = 0; i < COUNT_OF(orderings); i++) {
        const char *key = key_of(matcher->arena, orderings[i], rule, globs);
        size_t literal = strcspn(key, "*?[]");
        struct range range = {matcher->indexes[i], matcher->indexes[i] + matcher->findings.count};
        range.start = bisect(range, key, literal, 0);
        range.end = bisect(range, key, literal, 1);
        if (!i || range.end - range.start < shortest.end - shortest.start)
            shortest = range;
    }
    return shortest;
}

static bool matches(struct globs globs, const struct eltool_finding *finding)
{
    return fnmatch(globs.subject, finding->subject, FNM_NOESCAPE) == 0 &&
           fnmatch(without_dot(globs.file), without_dot(finding->file), FNM_NOESCAPE) == 0;
}

/* Gives whether anything matched. */
static bool waive(const struct matcher *matcher, const struct rule *rule, struct globs globs)
{
    struct range range = candidates(matcher, rule->public.name, globs);
    bool is_used = false;
    for (const struct entry *entry = range.start; entry < range.end; entry++) {
        bool *is_waived = &matcher->is_waived[entry->finding];
        if (!(is_used && *is_waived) && matches(globs, matcher->findings.items[entry->finding]))
            is_used = *is_waived = true;
    }
    return is_used;
}

void apply_waivers(waiver_list waivers, finding_list *findings, struct arena *scratch)
{
    if (!waivers.count || !findings->count)
        return;
    struct matcher matcher = {scratch, *findings,
                              .is_waived = arena_new(scratch, bool, findings->count)};
    for (size_t i = 0; i < COUNT_OF(orderings); i++)
        if (!matcher.is_waived || !(matcher.indexes[i] = index_findings(&matcher, orderings[i])))
            return;
    list_each (waiver, waivers)
        waiver->is_used |=
            waive(&matcher, waiver->rule, waiver->verbatim) ||
            (waiver->unquoted.file && waive(&matcher, waiver->rule, waiver->unquoted));
    findings->count = 0;
    for (size_t i = 0; i < matcher.findings.count; i++)
        if (!matcher.is_waived[i])
            findings->items[findings->count++] = findings->items[i];
}
