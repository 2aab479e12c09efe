/* From what a rule has found to a record of the report, with its paths as the user gave them. */
#include "check/checker.h"

/* ---- Paths ---- */

/* The outermost package on the way to a file, as it was named; or NULL. */
static const char *package_on_way_to(const struct root *root, struct arena *arena, const char *path)
{
    char start[PATH_MAX];
    struct found found;
    for (const char *slash = path; root->mounts->all.count && *slash &&
                                   (slash = strchrnul(slash + 1, '/')) - path < PATH_MAX;) {
        *(char *)mempcpy(start, path, (size_t)(slash - path)) = '\0';
        if (!root_find_real(root, start, &found) &&
            map_get(&root->mounts->by_path, found.file.path))
            return arena_text(arena, start);
    }
    return NULL;
}

/* Replaces a folder wherever a path in the text starts with that folder. */
static const char *with_folder_as(struct arena *arena, const char *text, const char *folder,
                                  const char *spelling)
{
    size_t length = strlen(folder);
    for (const char *at = text; length && (at = strstr(at, folder));) {
        size_t place = (size_t)(at - text);
        if ((place && !strchr(" (", at[-1])) || at[length] != '/') {
            at++;
            continue;
        }
        text = arena_printf(arena, "%.*s%s%s", (int)place, text, spelling, at + length + 1);
        at = *text ? text + place + strlen(spelling) : text;
    }
    return text;
}

/* The loader's paths are real and absolute. An entry names its package once, with the file. */
static const char *as_given(const struct judging *judging, struct arena *arena, const char *text,
                            const char *package)
{
    const struct artifact *artifact = judging->survey->artifact;
    bool is_installed = artifact->is_own_root ||
                        (artifact->format && artifact->format->installation == LAID_OVER_TARGET) ||
                        judging->survey->target->root.package;
    const char *top = is_installed ? "/" : "";
    if (!strchr(text, '/'))
        return text;
    list_each (spelling, artifact->spellings)
        text = with_folder_as(arena, text, spelling->real, spelling->given);
    return package ? with_folder_as(arena, text, package, top) : text;
}

/* ---- Records ---- */

static const char *kept_text(struct arena *arena, const char *text, const char *earlier)
{
    return same_text(text, earlier) ? earlier : arena_text(arena, text);
}

static void name_cause(struct arena *arena, struct eltool_finding *record, const char *at_fault)
{
    record->cause = arena_join(arena, record->rule->name, ":", at_fault);
}

static void fill_record(struct check *check, struct eltool_finding *record,
                        const struct finding *finding, const struct eltool_finding *earlier)
{
    struct arena *arena = &check->judging->checker->arena;
    const char *name = arena_text(arena, finding->name);
    const char *package = same_text(finding->file, earlier->file)
                              ? earlier->package
                              : package_on_way_to(&check->target->root, arena, finding->file);
    const char *statement = as_given(check->judging, &check->arena, finding->statement, package);
    *record = (struct eltool_finding){
        .rule = &finding->rule->public,
        .file = kept_text(arena, finding->file, earlier->file),
        .subject = versioned(arena, name, finding->version),
        .is_error = finding->is_error,
        .advice =
            kept_text(arena, as_given(check->judging, &check->arena, finding->advice, package),
                      earlier->advice),
        .package = package};
    if (finding->prefix) {
        record->symbol = name;
        record->symbol_offset = strlen(finding->prefix);
        record->statement = arena_join(arena, finding->prefix,
                                       finding->omits_version ? name : record->subject, statement);
    } else {
        record->statement = arena_text(arena, statement);
    }
    if (finding->cause)
        name_cause(arena, record, finding->cause);
    else
        name_cause(arena, record, finding->rule->cause_is_subject ? record->subject : record->file);
}

bool keep_findings(struct check *check)
{
    struct judging *judging = check->judging;
    const struct eltool_finding *earlier = &(struct eltool_finding){0};
    if (!check->findings.count)
        return arena_held(&check->arena, check->path, check->error);
    pthread_mutex_lock(&judging->lock);
    list_each (finding, check->findings) {
        const struct member *member = check->member ? check->member : finding->member;
        struct eltool_finding *record =
            arena_new(&judging->checker->arena, struct eltool_finding, 1);
        if (!record)
            break;
        fill_record(check, record, finding, earlier);
        earlier = record;
        list_add(&judging->arena, &judging->drafts,
                 (struct draft){record, may_be_distributors(check, finding, member) ? member : NULL,
                                finding->user, finding->cause ? NULL : finding->culprit,
                                finding->is_hygiene, finding->unless_optional ? member : NULL,
                                finding->unless_other_builds ? member : NULL});
    }
    pthread_mutex_unlock(&judging->lock);
    return arena_held(&check->arena, check->path, check->error);
}

static bool is_asked_for(const struct judging *judging, const struct draft *draft)
{
    const struct eltool_checker *checker = judging->checker;
    size_t rule = (size_t)((const struct rule *)draft->record->rule - rules);
    if (draft->unless_other_builds &&
        is_one_of_many_builds(judging->survey, draft->unless_other_builds, !checker->cpu))
        return false;
    return judging->is_on[rule] && !is_left_out(checker, draft->record->file) &&
           (!draft->is_hygiene || checker->wants_hygiene ||
            checker->choices[rule] == RULE_ENABLED_BY_NAME);
}

void settle_drafts(struct judging *judging)
{
    struct eltool_checker *checker = judging->checker;
    struct arena *arena = &checker->arena;
    blame_distributors(judging);
    list_each (draft, judging->drafts)
        pair_with_old(judging, draft->record);
    list_each (draft, judging->drafts) {
        struct eltool_finding *record = draft->record;
        if (draft->unless_optional && is_optional(draft->unless_optional) &&
            !is_enabled_by_name(judging, record->rule))
            record->is_error = false;
        if (draft->culprit)
            name_cause(arena, record, path_of(draft->culprit));
        record->message = arena_join(arena, record->statement, "; ", record->advice);
        bool is_told = is_asked_for(judging, draft) && is_new(judging, record);
        list_add(arena, is_told ? &checker->findings : &checker->untold, record);
    }
}
