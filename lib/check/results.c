#include "check/results.h"

#include <stdlib.h>

#include "check/baseline.h"
#include "check/platform.h"
#include "check/provenance.h"
#include "check/report.h"

static bool misses_nothing(const struct check *check)
{
    list_each (finding, check->findings)
        if (((const struct rule *)finding->public.rule)->finds_missing_part)
            return false;
    return true;
}

static void note_key(struct check *check, const struct module *module, const char *library)
{
    struct eltool_checker *checker = check->checker;
    const char *key = loaded_key(check, module->object, library);
    if (!map_get(&checker->loaded, key))
        map_add(&checker->results, &checker->loaded, arena_text(&checker->results, key), checker);
}

static void note_loaded(struct check *check, const struct module *module)
{
    note_key(check, module, "");
    if (!check->checker->is_on[RULE_ALLOWED_LIBRARIES])
        return;
    for (const struct eltool_need *need = module->public.needs; need; need = need->next)
        if (is_allowed(check, need))
            note_key(check, module, need->name);
}

static void keep_finding(struct eltool_checker *checker, const struct finding *finding)
{
    struct arena *results = &checker->results;
    struct finding *kept = arena_new(results, struct finding, 1);
    if (!kept)
        return;
    *kept = *finding;
    struct eltool_finding *record = &kept->public;
    record->file = arena_text(results, record->file);
    record->subject = arena_text(results, record->subject);
    record->symbol = arena_text(results, record->symbol);
    record->statement = arena_text(results, record->statement);
    record->advice = arena_text(results, record->advice);
    record->message = arena_join(results, record->statement, "; ", record->advice);
    kept->unless_loaded = arena_text(results, finding->unless_loaded);
    list_add(results, &checker->findings, kept);
}

bool hand_in(struct check *check)
{
    struct eltool_checker *checker = check->checker;
    bool loads = check->provenances && !check->failed && misses_nothing(check);
    pthread_mutex_lock(&checker->lock);
    list_each (finding, check->findings)
        keep_finding(checker, finding);
    for (size_t i = 0; loads && i < check->process->modules.count; i++)
        if (source_of(check, check->process->modules.items[i]) == SOURCE_TREE)
            note_loaded(check, check->process->modules.items[i]);
    bool held = !checker->results.exhausted && !check->arena.exhausted;
    pthread_mutex_unlock(&checker->lock);
    return held || fail_memory(check->error, check->path);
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

static bool still_holds(const struct eltool_checker *checker, const struct finding *finding)
{
    if (finding->unless_loaded && map_get(&checker->loaded, finding->unless_loaded))
        return false;
    return !finding->predecessor || finding->closeness >= finding->predecessor->best_closeness;
}

void visit_results(struct eltool_checker *checker, eltool_finding_visitor *visit, void *data)
{
    if (checker->findings.count)
        qsort(checker->findings.items, checker->findings.count, sizeof(struct finding *),
              compare_findings);
    list_each (finding, checker->findings) {
        bool repeated =
            finding > checker->findings.items && compare_findings(finding - 1, finding) == 0;
        if (!repeated && still_holds(checker, *finding))
            visit(&(*finding)->public, data);
    }
}
