#include "check/results.h"

#include <stdlib.h>

#include "check/baseline.h"
#include "check/witnesses.h"

typedef LIST(struct finding *) finding_list;

/* Thousands of findings in a row can have one file, one cause and one advice. */
static const char *kept_text(struct arena *arena, const char *text, const char *earlier)
{
    return same_text(text, earlier) ? earlier : arena_text(arena, text);
}

static void keep_findings(struct arena *arena, const struct check *check, struct result *result)
{
    const struct finding *earlier = &(struct finding){0};
    list_each (finding, check->findings) {
        struct finding *kept = arena_new(arena, struct finding, 1);
        if (!kept)
            return;
        *kept = *finding;
        struct eltool_finding *record = &kept->public;
        record->file = kept_text(arena, record->file, earlier->public.file);
        record->subject = arena_text(arena, record->subject);
        record->symbol = kept_text(arena, record->symbol, record->subject);
        record->statement = arena_text(arena, record->statement);
        record->advice = kept_text(arena, record->advice, earlier->public.advice);
        kept->cause = kept_text(arena, kept->cause, earlier->cause);
        list_add(arena, &result->findings, kept);
        earlier = kept;
    }
}

static bool held(const struct check *check)
{
    return arena_held(&check->checker->kept, check->path, check->error) &&
           arena_held(&check->arena, check->path, check->error);
}

bool hand_in(struct check *check, struct member *member)
{
    struct eltool_checker *checker = check->checker;
    if (!member && !check->findings.count)
        return arena_held(&check->arena, check->path, check->error);
    pthread_mutex_lock(&checker->lock);
    struct result *result = arena_new(&checker->kept, struct result, 1);
    if (result) {
        *result = (struct result){member, .in_folder = check->in_folder};
        keep_findings(&checker->kept, check, result);
        list_add(&checker->kept, &checker->results, result);
    }
    bool is_kept = held(check);
    pthread_mutex_unlock(&checker->lock);
    return is_kept;
}

bool hand_in_again(struct check *check, struct result *result)
{
    keep_findings(&check->checker->kept, check, result);
    return held(check);
}

static int compare_findings(const void *left, const void *right)
{
    const struct eltool_finding *a = &(*(struct finding *const *)left)->public,
                                *b = &(*(struct finding *const *)right)->public;
    int order = strcmp(a->file, b->file);
    if (!order)
        order = strcmp(a->rule->name, b->rule->name);
    if (!order)
        order = strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->message, b->message);
}

static const char *what_is_at_fault(const struct finding *finding)
{
    if (finding->cause)
        return finding->cause;
    if (finding->culprit)
        return path_of(finding->culprit);
    const struct rule *rule = (const struct rule *)finding->public.rule;
    return rule->cause_is_subject ? finding->public.subject : finding->public.file;
}

static void word_finding(struct arena *arena, struct finding *finding)
{
    struct eltool_finding *record = &finding->public;
    if (record->message)
        return;
    record->message = arena_join(arena, record->statement, "; ", record->advice);
    record->cause = arena_join(arena, record->rule->name, ":", what_is_at_fault(finding));
}

static bool has_closer_successor(const struct finding *finding)
{
    return finding->predecessor && finding->closeness < finding->predecessor->best_closeness;
}

static finding_list sorted_findings(struct eltool_checker *checker, bool explained,
                                    struct arena *scratch)
{
    finding_list findings = {0};
    list_each (result, checker->results)
        list_each (each, (*result)->findings)
            if (!(*each)->is_silent && (*each)->is_explained == explained &&
                !has_closer_successor(*each))
                list_add(scratch, &findings, *each);
    list_each (finding, findings)
        word_finding(&checker->kept, *finding);
    if (findings.count)
        qsort(findings.items, findings.count, sizeof(struct finding *), compare_findings);
    return findings;
}

bool visit_results(struct eltool_checker *checker, bool explained, eltool_finding_visitor *visit,
                   void *data, struct eltool_error *error)
{
    struct arena scratch = {0};
    hear_witnesses(checker, &scratch);
    finding_list findings = sorted_findings(checker, explained, &scratch);
    bool is_whole = arena_held(&scratch, NULL, error) && arena_held(&checker->kept, NULL, error);
    list_each (finding, findings)
        if (is_whole && (finding == findings.items || compare_findings(finding - 1, finding) != 0))
            visit(&(*finding)->public, data);
    arena_release(&scratch);
    return is_whole;
}
