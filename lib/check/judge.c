/* check's view of the pipeline: running the rules, and keeping what they find as records. */
#include <sys/param.h>

#include "check/baseline/baseline.h"
#include "check/checker.h"
#include "process/build.h"

static bool begin_rule(struct check *check, const struct rule *rule)
{
    const struct judging *judging = check->judging;
    check->rule = rule;
    check->reports_errors = rule->public.is_error || is_enabled_by_name(judging, &rule->public);
    return (judging->is_on[rule - rules] || rule->is_always_counted) && !check->failed &&
           !check->arena.exhausted;
}

static void keep_roles(struct eltool_checker *checker, const struct survey *survey)
{
    struct arena *arena = &checker->arena, scratch = {0};
    list_each (member, survey->members) {
        if (!(*member)->has_process || (*member)->input.is_of_another_package)
            continue;
        struct eltool_role role = role_of(survey, *member, &scratch);
        list_add(arena, &checker->roles,
                 (struct eltool_role){arena_text(arena, role.file), role.kind,
                                      arena_text(arena, role.host),
                                      arena_text(arena, role.evidence)});
    }
    arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

/* ---- One file ---- */

static bool is_loadable(const struct object *object)
{
    return object && !object_other_kind(object) && !object->dynamic.damage.status;
}

/* Damage that stops the analysis is what the check is there to find. NULL for any other failure. */
static const struct rule *rule_for_damage(const struct eltool_process *process, const char *path)
{
    const char *damaged = failure_path(process);
    bool is_own =
        same_text(damaged, process->file_operand.candidate.path) || same_text(damaged, path);
    return process->failure.status != ELTOOL_MALFORMED
               ? NULL
               : rule_named(is_own ? "malformed" : "bad-library");
}

bool has_answer(const struct eltool_checker *checker, const struct eltool_process *process,
                const char *path)
{
    const struct object *object = object_of_file(process);
    const struct rule *rule = rule_for_damage(process, path);
    if (object && object->kind == ELTOOL_KIND_DEBUG_INFO)
        return true;
    /* A file that needs no library needs no model of its loader. */
    if (process->failure.status == ELTOOL_UNSUPPORTED)
        return is_loadable(object) && !object->dynamic.needs.count;
    return rule && rule_is_on(checker, &checker->platform, rule);
}

static void report_damage(struct check *check, const struct eltool_process *process)
{
    const struct rule *rule = rule_for_damage(process, check->path);
    const char *path = failure_path(process), *message = process->failure.message;
    const char *advice = process->failure_advice;
    check->failed = false;
    if (!rule || !begin_rule(check, rule))
        return;
    if (!advice || !*advice)
        advice = "link it again";
    if (rule == rule_named("malformed"))
        report(check, base_name(check->path), advice, "%s", message);
    else
        report(check, base_name(path), advice, "%s: %s", path, message);
}

/* Where no process can be modelled, the rules about the file alone still apply. */
static void run_rules(struct check *check, struct eltool_process *process)
{
    if (!process_failed(process)) {
        check->process = process;
        find_sources(check);
    }
    for (const struct rule *rule = rules; rule->public.name; rule++)
        if (rule->run && !(rule->needs_process && process_failed(process)) &&
            (rule->takes_any_system || !check->member->fit.built_for) && begin_rule(check, rule))
            rule->run(check);
    if (check->failed)
        fail_process(process, check->error);
}

static bool judge_file(void *data, const char *path, const struct member *member,
                       struct eltool_process *process, struct eltool_error *error)
{
    struct eltool_checker *checker = data;
    struct survey *survey = checker->judging.survey;
    struct check check = {&checker->judging, survey,
                          .error = error,    .target = process->target,
                          .path = path,      .object = object_of_file(process),
                          .member = member};
    if (member && is_loadable(check.object)) {
        check.platform = platform_for(survey, member, &member->placement);
        run_rules(&check, process);
    }
    bool is_answered = (member && member->fit.built_for) ||
                       (!process_failed(process) && !check.findings.count) ||
                       process_answered(process, error);
    /* What is found in a file that is being written is no answer. */
    if (!is_answered && process->target->known.is_stale)
        check.findings.count = 0;
    if (!is_answered && (is_answered = has_answer(checker, process, path)))
        report_damage(&check, process);
    bool is_kept = keep_findings(&check);
    arena_release(&check.arena);
    return is_answered && is_kept;
}

const char *first_finding(const char *rule, struct eltool_target *target, const char *path,
                          struct arena *arena)
{
    struct eltool_error error = {0};
    struct eltool_process *process = build_hosted(target, &(struct hosting){0}, path);
    struct check check = {
        .error = &error, .target = target, .path = path, .rule = rule_named(rule)};
    const char *statement = NULL;
    if (process && is_loadable(check.object = object_of_file(process)))
        check.rule->run(&check);
    if (check.findings.count)
        statement = arena_text(arena, check.findings.items[0].statement);
    else if (check.failed || (process && process->failure.status == ELTOOL_MALFORMED))
        statement = arena_text(arena, check.failed ? error.message : process->failure.message);
    arena->exhausted |= check.arena.exhausted;
    keep_lack_of_memory(arena, &error);
    arena_release(&check.arena);
    close_trial(process, arena);
    return statement;
}

/* ---- One artifact ---- */

static const char *target_in_words(const struct artifact *artifact)
{
    const char *root = artifact->targets[0]->options.root;
    if (artifact->targets[0]->running)
        return "what a restart would find";
    if (artifact->is_own_root)
        return "the system itself";
    if (root)
        return root;
    if (artifact->platform.tags.profiles.count)
        return artifact->platform.tags.profiles.items[0].name;
    return artifact->targets[0]->stand_in && !artifact->format->read_name
               ? "the declared dependencies"
               : "this machine";
}

static void note_target(struct eltool_checker *checker, const struct artifact *artifact)
{
    const char *words = target_in_words(artifact);
    if (!is_among_texts(checker->targets, words))
        list_add(&checker->arena, &checker->targets, arena_text(&checker->arena, words));
}

/* cuda-compat brings a newer libcuda, whose file has the driver's version. */
static unsigned driver_for(const struct artifact *artifact)
{
    unsigned branch = artifact->platform.cuda_driver;
    for (size_t i = 0; branch && i < artifact->files.count; i++) {
        const char *name = base_name(artifact->files.items[i].path);
        if (matches_glob("libcuda.so.[0-9][0-9][0-9].*", name))
            branch = MAX(branch, (unsigned)strtoul(name + strlen("libcuda.so."), NULL, 10));
    }
    return branch;
}

/* A folder's baseline is for its own files, and not for the packages among them. */
static void begin(void *data, struct survey *survey)
{
    struct eltool_checker *checker = data;
    struct judging *judging = &checker->judging;
    const struct artifact *artifact = survey->artifact;
    const struct baseline *baseline = checker->baseline;
    bool was_found = artifact->format && artifact->inputs.items[0].is_found;
    *judging = (struct judging){
        checker, survey, .lock = PTHREAD_MUTEX_INITIALIZER,
        .baseline = was_found && baseline && !baseline->is_package ? NULL : baseline};
    judging->cuda_driver = driver_for(artifact);
    if (artifact->platform.gpus.count || artifact->platform.cuda_driver || baseline)
        judging->nvidia = read_nvidia_table(&judging->arena);
    for (size_t i = 0; rules[i].public.name; i++)
        checker->has_been_on[i] |= judging->is_on[i] =
            rule_is_on(checker, &artifact->platform, &rules[i]);
}

/*
 * A rule for the whole tree meets the files of dependencies, and those for other systems. The
 * members can be searched only now that no thread adds to them.
 */
static void drop_findings_about_unjudged_files(struct check *check)
{
    size_t kept = 0;
    list_each (finding, check->findings) {
        const struct member *member = finding->member = member_at(check->survey, finding->file);
        if (!member || (!member->input.is_of_another_package &&
                        (!member->fit.built_for || finding->rule->takes_any_system)))
            check->findings.items[kept++] = *finding;
    }
    check->findings.count = kept;
}

static bool conclude(void *data, struct survey *survey, struct eltool_error *error)
{
    struct eltool_checker *checker = data;
    struct judging *judging = &checker->judging;
    struct check check = {judging, survey, survey->artifact->platform, error,
                          .target = survey->target};
    for (const struct rule *rule = rules; rule->public.name && !survey->is_void; rule++)
        if (rule->run_on_tree && begin_rule(&check, rule))
            rule->run_on_tree(&check);
    drop_findings_about_unjudged_files(&check);
    bool is_done = keep_findings(&check) && !check.failed &&
                   (survey->is_void || rules_have_settings(checker, &check.platform, error));
    settle_drafts(judging);
    keep_roles(checker, survey);
    if (survey->members.count)
        note_target(checker, survey->artifact);
    checker->arena.exhausted |= judging->arena.exhausted;
    arena_release(&judging->arena);
    arena_release(&check.arena);
    return is_done;
}

const struct view check_view = {begin, judge_file, .conclude = conclude};
