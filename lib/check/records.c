#include "check/records.h"

#include <stdlib.h>

#include "check/baseline/baseline.h"
#include "check/report.h"

typedef LIST(struct eltool_finding *) record_list;

static int compare_records(const void *left, const void *right)
{
    const struct eltool_finding *a = *(struct eltool_finding *const *)left;
    const struct eltool_finding *b = *(struct eltool_finding *const *)right;
    int order = strcmp(a->file, b->file);
    if (!order)
        order = strcmp(a->rule->name, b->rule->name);
    if (!order)
        order = strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->message, b->message);
}

static const char *what_is_at_fault(const struct finding *finding, const char *subject)
{
    if (finding->cause)
        return finding->cause;
    if (finding->culprit)
        return path_of(finding->culprit);
    return finding->rule->cause_is_subject ? subject : finding->file;
}

static void name_symbol(struct arena *arena, struct eltool_finding *record,
                        const struct kept_finding *kept)
{
    const struct finding *pattern = kept->pattern;
    const char *shown = pattern->omits_version ? kept->name : record->subject;
    record->symbol = kept->name;
    record->symbol_offset = strlen(pattern->lead);
    record->statement = arena_join(arena, pattern->lead, shown, pattern->statement);
}

static struct eltool_finding *new_record(struct arena *arena, const struct kept_finding *kept)
{
    const struct finding *pattern = kept->pattern;
    struct eltool_finding *record = arena_new(arena, struct eltool_finding, 1);
    if (!record)
        return NULL;
    *record = (struct eltool_finding){.rule = &pattern->rule->public,
                                      .file = pattern->file,
                                      .subject = versioned(arena, kept->name, pattern->version),
                                      .is_error = pattern->is_error,
                                      .statement = pattern->statement,
                                      .advice = pattern->advice};
    if (pattern->lead)
        name_symbol(arena, record, kept);
    record->message = arena_join(arena, record->statement, "; ", record->advice);
    record->cause =
        arena_join(arena, record->rule->name, ":", what_is_at_fault(pattern, record->subject));
    return record;
}

static bool is_ever_told(const struct finding *finding)
{
    bool has_closer_successor =
        finding->predecessor && finding->closeness < finding->predecessor->best_closeness;
    return !finding->is_silent && !has_closer_successor;
}

static record_list sorted_records(struct eltool_checker *checker, struct arena *scratch)
{
    record_list records = {0};
    list_each (result, checker->results)
        list_each (finding, (*result)->findings)
            if (!finding->is_explained && is_ever_told(finding->pattern))
                list_add(scratch, &records, new_record(&checker->kept, finding));
    if (records.count && !checker->kept.exhausted)
        qsort(records.items, records.count, sizeof(struct eltool_finding *), compare_records);
    return records;
}

bool visit_findings(struct eltool_checker *checker, eltool_finding_visitor *visit, void *data,
                    struct eltool_error *error)
{
    struct arena scratch = {0};
    record_list records = sorted_records(checker, &scratch);
    bool is_whole = arena_held(&scratch, NULL, error) && arena_held(&checker->kept, NULL, error);
    list_each (record, records)
        if (is_whole && (record == records.items || compare_records(record - 1, record) != 0))
            visit(*record, data);
    arena_release(&scratch);
    return is_whole;
}

static bool visit_briefly(const struct kept_finding *finding, eltool_finding_visitor *visit,
                          void *data, struct eltool_error *error)
{
    struct arena scratch = {0};
    const struct eltool_finding *record = new_record(&scratch, finding);
    bool is_whole = arena_held(&scratch, NULL, error);
    if (is_whole)
        visit(record, data);
    arena_release(&scratch);
    return is_whole;
}

bool visit_explained(const struct eltool_checker *checker, eltool_finding_visitor *visit,
                     void *data, struct eltool_error *error)
{
    list_each (result, checker->results)
        list_each (finding, (*result)->findings)
            if (finding->is_explained && is_ever_told(finding->pattern) &&
                !visit_briefly(finding, visit, data, error))
                return false;
    return true;
}
