/* The checker, and its first pass: each file by itself, on any thread. */
#include <errno.h>

#include "check/baseline/exports.h"
#include "check/records.h"
#include "check/results.h"
#include "check/rules/permissions.h"
#include "check/running.h"
#include "check/settings.h"
#include "check/witnesses.h"
#include "survey/describe.h"

struct eltool_checker *eltool_checker_open(struct eltool_error *error)
{
    struct eltool_checker *checker = arena_bootstrap(sizeof *checker);
    if (!checker) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    pthread_mutex_init(&checker->lock, NULL);
    open_survey(&checker->survey);
    turn_rules_on(checker);
    if (root_open(&checker->files, &checker->arena, NULL, &(struct package_options){0}, error))
        return checker;
    eltool_checker_close(checker);
    return NULL;
}

void eltool_checker_close(struct eltool_checker *checker)
{
    if (!checker)
        return;
    close_survey(&checker->survey);
    root_close(&checker->files);
    pthread_mutex_destroy(&checker->lock);
    arena_release(&checker->kept);
    arena_release(&checker->arena);
}

static bool wants_symbols(const struct eltool_checker *checker)
{
    for (enum rule_id id = 0; id < RULE_COUNT; id++)
        if (checker->is_on[id] && (rules[id].depends_on_host || rules[id].run_on_tree))
            return true;
    return false;
}

static bool check_and_survey(struct check *check, struct eltool_process *process)
{
    struct survey *survey = &check->checker->survey;
    check_process(check, process);
    struct member *member =
        process_failed(process) ? NULL : new_member(survey, process, check->path);
    if (member)
        note_loads(survey, member, process);
    if (member && wants_symbols(check->checker))
        describe_member(survey, member, process);
    process->arena.exhausted |= !process_failed(process) && (!member || member->arena.exhausted);
    bool done = conclude(check);
    return hand_in(check, check->failed ? NULL : member) && done;
}

static bool check_file(struct check *check, struct eltool_process *process)
{
    if (!process_failed(process))
        return check_and_survey(check, process);
    bool done = check_alone(check, process);
    return hand_in(check, NULL) && done;
}

bool eltool_checker_check(struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct eltool_error *error)
{
    struct check check = {.checker = checker, .path = path, .error = error};
    note_program_folder(checker, path);
    struct eltool_process *process = build_for_survey(&checker->survey, target, path);
    if (!process)
        return fail_memory(error, path);
    bool done = check_file(&check, process);
    eltool_process_close(process);
    arena_release(&check.arena);
    return done;
}

static bool settle_findings(struct eltool_checker *checker, struct eltool_error *error)
{
    return survey_held(&checker->survey, error) && arena_held(&checker->kept, NULL, error) &&
           hear_witnesses(checker, error);
}

bool eltool_checker_findings(struct eltool_checker *checker, eltool_finding_visitor *visit,
                             void *data, struct eltool_error *error)
{
    struct check rest = {.checker = checker, .error = error};
    if (!rules_have_settings(checker, error))
        return false;
    if (begin_rule(&rest, RULE_EXPORTS))
        report_vanished_libraries(&rest);
    bool held = hand_in(&rest, NULL);
    arena_release(&rest.arena);
    return held && settle_findings(checker, error) && visit_findings(checker, visit, data, error);
}

bool eltool_checker_explained(struct eltool_checker *checker, eltool_finding_visitor *visit,
                              void *data, struct eltool_error *error)
{
    return settle_findings(checker, error) && visit_explained(checker, visit, data, error);
}
