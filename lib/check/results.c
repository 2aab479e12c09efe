#include "check/results.h"

static bool same_words(const struct finding *a, const struct finding *b)
{
    return same_text(a->file, b->file) && same_text(a->version, b->version) &&
           same_text(a->lead, b->lead) && same_text(a->statement, b->statement) &&
           same_text(a->advice, b->advice) && same_text(a->cause, b->cause);
}

static bool fits_pattern(const struct finding *a, const struct finding *b)
{
    return a->rule == b->rule && a->culprit == b->culprit && a->user == b->user &&
           a->is_error == b->is_error && a->omits_version == b->omits_version &&
           a->is_silent == b->is_silent && a->predecessor == b->predecessor &&
           a->closeness == b->closeness && same_words(a, b);
}

static const char *kept_text(struct arena *arena, const char *text, const char *earlier)
{
    return same_text(text, earlier) ? earlier : arena_text(arena, text);
}

static const struct finding *keep_pattern(struct arena *arena, const struct finding *finding,
                                          const struct finding *earlier)
{
    struct finding *pattern = arena_new(arena, struct finding, 1);
    if (!pattern)
        return NULL;
    *pattern = *finding;
    pattern->name = NULL;
    pattern->file = kept_text(arena, finding->file, earlier->file);
    pattern->version = kept_text(arena, finding->version, earlier->version);
    pattern->lead = kept_text(arena, finding->lead, earlier->lead);
    pattern->statement = kept_text(arena, finding->statement, earlier->statement);
    pattern->advice = kept_text(arena, finding->advice, earlier->advice);
    pattern->cause = kept_text(arena, finding->cause, earlier->cause);
    return pattern;
}

static void keep_findings(const struct check *check, struct result *result)
{
    struct arena *arena = &check->checker->kept;
    const struct finding *pattern = &(struct finding){0};
    list_reserve(arena, &result->findings, result->findings.count + check->findings.count);
    list_each (finding, check->findings) {
        if (!fits_pattern(finding, pattern))
            pattern = keep_pattern(arena, finding, pattern);
        if (!pattern)
            return;
        const char *name = shared_name(&check->checker->survey, finding->name);
        list_add(arena, &result->findings,
                 (struct kept_finding){pattern, name, finding->is_explained});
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
        keep_findings(check, result);
        list_add(&checker->kept, &checker->results, result);
    }
    bool is_kept = held(check);
    pthread_mutex_unlock(&checker->lock);
    return is_kept;
}

bool hand_in_again(struct check *check, struct result *result)
{
    keep_findings(check, result);
    return held(check);
}
