/* The public checker: it collects inputs, runs the pipeline over them, and makes the report. */
#include "check/checker.h"

#include <errno.h>

#include "check/baseline/baseline.h"
#include "process/build.h"

struct eltool_checker *eltool_checker_open(struct eltool_error *error)
{
    struct eltool_checker *checker = arena_bootstrap(sizeof *checker);
    if (checker)
        pthread_mutex_init(&checker->lock, NULL);
    else
        set_system_error(error, NULL, ENOMEM);
    return checker;
}

void eltool_checker_close(struct eltool_checker *checker)
{
    if (!checker)
        return;
    eltool_target_close(checker->target);
    pthread_mutex_destroy(&checker->lock);
    arena_release(&checker->failures.arena);
    arena_release(&checker->waiting);
    arena_release(&checker->arena);
}

/* ---- Inputs ---- */

static bool has_its_baseline(struct eltool_checker *checker, struct eltool_error *error)
{
    struct eltool_target_options options = checker->target->options;
    options.platform = checker->image_platform ? checker->image_platform : options.platform;
    if (checker->baseline_path && !checker->baseline)
        checker->baseline = read_baseline(&options, &checker->arena, checker->baseline_path, error);
    return checker->baseline || !checker->baseline_path;
}

/* A program that puts each file in one temporary place would otherwise have only the last judged.
 */
static void notice_changed_files(struct eltool_checker *checker)
{
    struct eltool_error error;
    struct found found;
    list_each (opened, checker->opened) {
        const struct file_status *now = &found.file.status, *then = &opened->status;
        if (root_find_typed(&checker->target->root, opened->path, &found) ||
            package_holding(&checker->target->root, &found) ||
            (same_file(now->id, then->id) && now->size == then->size &&
             now->modified == then->modified))
            continue;
        (void)fail(
            &error, ELTOOL_INVALID, opened->path,
            "has changed since it was given to the checker; keep it until eltool_checker_finish");
        add_failure(&checker->failures, 0, NULL, &error);
    }
}

/* A system is its own root, and the overlays are what is new about that system. */
static struct eltool_target *target_for_old(struct eltool_checker *checker,
                                            struct eltool_error *error)
{
    const struct eltool_target *target = checker->target;
    const struct mount *package = package_with(&target->root, checker->old_path);
    struct found found;
    bool is_system =
        (package && package_at(package)->format->installation == TAKEN_FOR_ROOT) ||
        (!root_find_real(&target->root, checker->old_path, &found) &&
         same_text(found.file.path, target->root.path)) ||
        (target->foreign && has_own_loader(&target->root, checker->old_path, &checker->arena)) ||
        whole_system_in(target, checker->old_path, &checker->arena);
    if (!is_system)
        return copy_target(target, error);
    return copy_target_with(target, target->foreign ? checker->old_path : NULL, (text_list){0},
                            error);
}

/* The old artifact is checked with the same settings, and leaves nothing behind but its keys. */
static void read_old_findings(struct eltool_checker *checker)
{
    struct eltool_error error;
    if (!checker->old_path || checker->has_read_old)
        return;
    struct eltool_target *target = target_for_old(checker, &error);
    struct sorting sorting = {target, &checker->platform, .failures = &checker->failures};
    size_t untold = checker->untold.count, roles = checker->roles.count,
           targets = checker->targets.count;
    checker->has_read_old = checker->is_reading_old = true;
    if (target)
        run_pipeline(&sorting, (input_list){&(struct input){.path = checker->old_path}, .count = 1},
                     &check_view, checker);
    else
        add_failure(&checker->failures, 0, NULL, &error);
    eltool_target_close(target);
    checker->is_reading_old = false;
    checker->untold.count = untold;
    checker->roles.count = roles;
    checker->targets.count = targets;
}

static void judge_what_waits(struct eltool_checker *checker)
{
    struct eltool_error error;
    struct sorting sorting = {checker->target, &checker->platform, .failures = &checker->failures};
    if (!checker->target)
        return;
    notice_changed_files(checker);
    read_old_findings(checker);
    list_each (path, checker->shipped)
        list_add(&checker->waiting, &checker->inputs,
                 (struct input){*path, .is_only_shipped = true});
    if (arena_held(&checker->waiting, NULL, &error) && has_its_baseline(checker, &error))
        checker->summary.files += run_pipeline(&sorting, checker->inputs, &check_view, checker);
    else
        add_failure(&checker->failures, 0, NULL, &error);
    eltool_target_close(checker->target);
    arena_release(&checker->waiting);
    checker->target = NULL;
    checker->inputs = (input_list){0};
    memset(&checker->opened, 0, sizeof checker->opened);
    checker->has_run = true;
    checker->has_report = false;
}

/* The caller may close its target before it asks for the findings, so the checker has a copy. */
static bool use_target(struct eltool_checker *checker, const struct eltool_target *target,
                       struct eltool_error *error)
{
    if (checker->target && !are_alike(checker->target, target))
        judge_what_waits(checker);
    if (!checker->target)
        checker->target = copy_target(target, error);
    return checker->target;
}

static bool add_input(struct eltool_checker *checker, const struct eltool_target *target,
                      struct input input, struct file_status status, struct eltool_error *error)
{
    pthread_mutex_lock(&checker->lock);
    bool has_target = use_target(checker, target, error);
    note_operand(checker, input.path);
    input.path = arena_text(&checker->waiting, input.path);
    input.host = arena_text(&checker->arena, target->host);
    if (has_target)
        list_add(&checker->waiting, &checker->inputs, input);
    if (has_target && S_ISREG(status.mode))
        list_add(&checker->waiting, &checker->opened, (struct opened_file){input.path, status});
    bool is_added = has_target && arena_held(&checker->waiting, NULL, error);
    pthread_mutex_unlock(&checker->lock);
    return is_added;
}

bool eltool_checker_add(struct eltool_checker *checker, struct eltool_target *target,
                        const char *path, struct eltool_error *error)
{
    return add_input(checker, target, (struct input){.path = path}, (struct file_status){0}, error);
}

static bool can_be_judged(const struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct file_status *status, struct eltool_error *error)
{
    struct found found;
    int failure = root_find_as_folder(&target->root, path, &found);
    if (failure)
        return fail_to_find(error, path, failure, &found);
    *status = found.file.status;
    if (S_ISDIR(status->mode))
        return true;
    struct eltool_process *process = build_process(target, path);
    bool can = process ? process_sound(process, error) || has_answer(checker, process, path)
                       : fail_memory(error, path);
    eltool_process_close(process);
    return can;
}

/* Some rules apply even to a file whose process cannot be modelled. */
bool eltool_checker_check(struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct eltool_error *error)
{
    struct file_status status = {0};
    bool can = can_be_judged(checker, target, path, &status, error);
    return add_input(checker, target, (struct input){path, .has_failed = !can}, status, error) &&
           can;
}

bool eltool_checker_finish(struct eltool_checker *checker, struct eltool_target *target,
                           struct eltool_error *error)
{
    /* A package that has lost all its files still has an entry point and a baseline. */
    bool has_only_settings = target && !checker->target && !checker->has_run;
    checker->has_run = true;
    if (has_only_settings && !use_target(checker, target, error))
        return false;
    judge_what_waits(checker);
    struct failures *failures = &checker->failures;
    while (failures->told < failures->all.count &&
           is_left_out(checker, failures->all.items[failures->told].path))
        failures->told++;
    return tell_failure(failures, error);
}

/* ---- The report ---- */

static int compare_findings(const void *left, const void *right)
{
    const struct eltool_finding *const *a = left, *const *b = right;
    int order = strcmp((*a)->file, (*b)->file);
    if (!order)
        order = strcmp((*a)->rule->name, (*b)->rule->name);
    if (!order)
        order = strcmp((*a)->subject, (*b)->subject);
    return order ? order : strcmp((*a)->message, (*b)->message);
}

enum {
    MOST_NAMED = 4 /* in the summary */
};

static void summarize_unjudged(struct eltool_checker *checker, finding_list untold,
                               struct arena *scratch)
{
    text_list subjects = {0};
    struct map seen = {0};
    finding_list lists[] = {checker->report, untold};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_each (finding, lists[i])
            if (same_text((*finding)->rule->name, "unjudged") &&
                map_add(scratch, &seen, (*finding)->subject, *finding))
                list_add(scratch, &subjects, (*finding)->subject);
    sort_texts(subjects);
    checker->summary.unjudged =
        subjects.count ? join_texts(&checker->arena, subjects, MOST_NAMED) : NULL;
}

static void make_report(struct eltool_checker *checker)
{
    struct arena scratch = {0};
    finding_list all = checker->findings, *report = &checker->report, untold = {0};
    struct eltool_summary *summary = &checker->summary;
    report->count = checker->unused_waivers = summary->errors = 0;
    list_sort(all, compare_findings);
    list_each (finding, all)
        if (finding == all.items || compare_findings(finding - 1, finding) != 0)
            list_add(&checker->arena, report, *finding);
    list_each (finding, checker->untold)
        list_add(&scratch, &untold, *finding);
    apply_waivers(checker->waivers, report, &scratch);
    apply_waivers(checker->waivers, &untold, &scratch);
    list_each (waiver, checker->waivers) {
        if (waiver->is_used || !summary->files || !checker->has_been_on[waiver->rule - rules])
            continue;
        list_add(&checker->arena, report, &waiver->if_unused);
        checker->unused_waivers++;
    }
    list_each (finding, *report)
        summary->errors += (*finding)->is_error;
    summary->warnings = report->count - summary->errors;
    summary->targets = join_texts(&checker->arena, checker->targets, MOST_NAMED);
    summarize_unjudged(checker, untold, &scratch);
    checker->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

const struct eltool_summary *eltool_checker_summary(struct eltool_checker *checker,
                                                    struct eltool_error *error)
{
    if (!eltool_checker_finish(checker, NULL, error))
        return NULL;
    if (!checker->has_report && !checker->arena.exhausted)
        make_report(checker);
    checker->has_report = true;
    return arena_held(&checker->arena, NULL, error) ? &checker->summary : NULL;
}

bool eltool_checker_findings(struct eltool_checker *checker, eltool_finding_visitor *visit,
                             void *data, struct eltool_error *error)
{
    if (!eltool_checker_summary(checker, error))
        return false;
    list_each (finding, checker->report)
        visit(*finding, data);
    return true;
}

bool eltool_checker_causes(struct eltool_checker *checker, eltool_cause_visitor *visit, void *data,
                           struct eltool_error *error)
{
    struct arena scratch = {0};
    if (!eltool_checker_summary(checker, error))
        return false;
    cause_list causes = gather_causes(checker->report, &scratch);
    bool is_whole = arena_held(&scratch, NULL, error);
    for (size_t i = 0; is_whole && i < causes.count; i++)
        visit(&causes.items[i], data);
    arena_release(&scratch);
    return is_whole;
}

bool eltool_checker_waive_all(struct eltool_checker *checker, eltool_line_visitor *visit,
                              void *data, struct eltool_error *error)
{
    struct arena scratch = {0};
    if (!eltool_checker_summary(checker, error))
        return false;
    finding_list findings = checker->report;
    findings.count -= checker->unused_waivers;
    text_list lines = waivers_for(gather_causes(findings, &scratch), &scratch);
    bool is_whole = arena_held(&scratch, NULL, error);
    for (size_t i = 0; is_whole && i < lines.count; i++)
        visit(lines.items[i], data);
    arena_release(&scratch);
    return is_whole;
}

static int compare_roles(const void *left, const void *right)
{
    const struct eltool_role *a = left, *b = right;
    return strcmp(a->file, b->file);
}

bool eltool_checker_roles(struct eltool_checker *checker, struct eltool_target *target,
                          eltool_role_visitor *visit, void *data, struct eltool_error *error)
{
    if (!eltool_checker_finish(checker, target, error) || !arena_held(&checker->arena, NULL, error))
        return false;
    list_sort(checker->roles, compare_roles);
    list_each (role, checker->roles)
        visit(role, data);
    return true;
}
