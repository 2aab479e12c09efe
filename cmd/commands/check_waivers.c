/*
 * Trying each waiver on each finding would be quadratic. So the findings are sorted in four ways,
 * in each of which those that share a glob's literal start or end lie together, and a waiver is
 * tried on the shortest of its four ranges.
 */
#include "commands/check_waivers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SMALLEST_BATCH = 4096
};

struct ordering {
    bool subject_first, backwards;
};

static const struct ordering orderings[] = {
    {false, false}, {true, false}, {false, true}, {true, true}};

struct entry {
    char *key;
    size_t finding; /* its place in the report */
};

struct range {
    const struct entry *start, *end;
};

struct matcher {
    const struct report *report;
    struct entry *indexes[COUNT_OF(orderings)];
    bool *waived; /* for each finding */
    struct buffer key;
};

static const char *without_dot(const char *path)
{
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}

static void put_part(struct buffer *key, const char *text, bool backwards)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        put_char(key, text[backwards ? length - 1 - i : i]);
    put_char(key, '\n');
}

/* Valid until the next one is made. */
static const char *key_of(struct buffer *key, struct ordering ordering, const char *rule,
                          const char *file, const char *subject)
{
    key->used = 0;
    file = without_dot(file);
    put_part(key, rule, false);
    put_part(key, ordering.subject_first ? subject : file, ordering.backwards);
    put_part(key, ordering.subject_first ? file : subject, ordering.backwards);
    return buffer_text(key);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->key, ((const struct entry *)b)->key);
}

static struct entry *index_findings(struct matcher *matcher, struct ordering ordering)
{
    const struct report *report = matcher->report;
    struct entry *entries = allocate_or_exit(report->count, sizeof *entries);
    for (size_t i = 0; i < report->count; i++) {
        const struct eltool_finding *finding = report->findings[i];
        const char *key =
            key_of(&matcher->key, ordering, finding->rule->name, finding->file, finding->subject);
        entries[i] = (struct entry){copy_or_exit(key), i};
    }
    qsort(entries, report->count, sizeof *entries, compare_entries);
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
static struct range candidates(struct matcher *matcher, const char *rule, struct globs globs)
{
    struct range shortest = {0};
    for (size_t i = 0; i < COUNT_OF(orderings); i++) {
        const char *key = key_of(&matcher->key, orderings[i], rule, globs.file, globs.subject);
        size_t literal = strcspn(key, "*?[]");
        struct range range = {matcher->indexes[i], matcher->indexes[i] + matcher->report->count};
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
static bool waive(struct matcher *matcher, const char *rule, struct globs globs)
{
    struct range range = candidates(matcher, rule, globs);
    bool used = false;
    for (const struct entry *entry = range.start; entry < range.end; entry++) {
        bool *waived = &matcher->waived[entry->finding];
        if (!(used && *waived) && matches(globs, matcher->report->findings[entry->finding]))
            used = *waived = true;
    }
    return used;
}

static void release_matcher(struct matcher *matcher)
{
    for (size_t i = 0; i < COUNT_OF(orderings); i++) {
        for (size_t k = 0; k < matcher->report->count; k++)
            free(matcher->indexes[i][k].key);
        free(matcher->indexes[i]);
    }
    buffer_release(&matcher->key);
}

static void drop_findings(struct report *report, const bool *dropped)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->count; i++) {
        if (dropped[i])
            report->errors -= report->findings[i]->is_error;
        else
            report->findings[kept++] = report->findings[i];
    }
    report->count = kept;
}

void apply_waivers(struct waivers waivers, struct report *report)
{
    if (!waivers.count || !report->count)
        return;
    bool *waived = allocate_or_exit(report->count, sizeof *waived);
    struct matcher matcher = {.report = report, .waived = waived};
    for (size_t i = 0; i < COUNT_OF(orderings); i++)
        matcher.indexes[i] = index_findings(&matcher, orderings[i]);
    for (struct waiver *waiver = waivers.items; waiver < waivers.items + waivers.count; waiver++) {
        bool used = waive(&matcher, waiver->rule, waiver->verbatim);
        if (!used && waiver->unquoted.file)
            used = waive(&matcher, waiver->rule, waiver->unquoted);
        waiver->used |= used;
    }
    release_matcher(&matcher);
    drop_findings(report, waived);
    free(waived);
}

/* Copies of what is matched. Each batch meets every waiver, so it is no shorter than they are. */
struct batch {
    struct waivers waivers;
    struct eltool_finding *copies;
    size_t count, capacity;
};

static void try_batch(struct batch *batch)
{
    struct report report = {allocate_or_exit(batch->capacity, sizeof(struct eltool_finding *)),
                            .count = batch->count};
    for (size_t i = 0; i < batch->count; i++)
        report.findings[i] = &batch->copies[i];
    apply_waivers(batch->waivers, &report);
    free(report.findings);
    while (batch->count) {
        const struct eltool_finding *copy = &batch->copies[--batch->count];
        free((char *)copy->file);
        free((char *)copy->subject);
    }
}

static void add_to_batch(const struct eltool_finding *finding, void *data)
{
    struct batch *batch = data;
    batch->copies[batch->count++] = (struct eltool_finding){
        finding->rule, copy_or_exit(finding->file), .subject = copy_or_exit(finding->subject)};
    if (batch->count == batch->capacity)
        try_batch(batch);
}

bool use_waivers_on_explained(struct waivers waivers, struct eltool_checker *checker,
                              struct eltool_error *error)
{
    if (!waivers.count)
        return true;
    struct batch batch = {waivers, .capacity = MAX(waivers.count, SMALLEST_BATCH)};
    batch.copies = allocate_or_exit(batch.capacity, sizeof *batch.copies);
    bool listed = eltool_checker_explained(checker, add_to_batch, &batch, error);
    try_batch(&batch);
    free(batch.copies);
    return listed;
}
