/* Running the rules on a file. */
#include <errno.h>

#include "check/exports.h"
#include "check/provenance.h"
#include "check/report.h"
#include "check/results.h"
#include "check/settings.h"
#include "process/build.h"

struct eltool_checker *eltool_checker_open(struct eltool_error *error)
{
    struct eltool_checker *checker = arena_bootstrap(sizeof *checker);
    if (!checker) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    pthread_mutex_init(&checker->lock, NULL);
    turn_rules_on(checker);
    return checker;
}

void eltool_checker_close(struct eltool_checker *checker)
{
    if (!checker)
        return;
    pthread_mutex_destroy(&checker->lock);
    arena_release(&checker->results);
    arena_release(&checker->arena);
}

/* False if it is off. */
static bool begin_rule(struct check *check, enum rule_id id)
{
    check->rule = &rules[id];
    check->reports_errors =
        rules[id].public.is_error || check->checker->choices[id] == RULE_ENABLED_BY_NAME;
    return check->checker->is_on[id];
}

/* Damage that stops the analysis is what the check is there to find. */
static bool report_damage(struct check *check, const struct eltool_process *process)
{
    const struct eltool_error *error = &process->failure;
    if (error->status != ELTOOL_MALFORMED)
        return false;
    const char *path = failure_path(process);
    bool own =
        same_text(path, process->file_operand.candidate.path) || same_text(path, check->path);
    if (!begin_rule(check, own ? RULE_MALFORMED : RULE_BAD_LIBRARY))
        return false;
    const char *advice = process->failure_advice;
    if (!advice || !*advice)
        advice = "link it again";
    if (own)
        report(check, base_name(check->path), advice, "%s", error->message);
    else
        report(check, base_name(path), advice, "%s: %s", path, error->message);
    return true;
}

static bool run_rules(struct check *check)
{
    struct eltool_process *process = check->process;
    if (process)
        read_provenances(check);
    for (enum rule_id id = 0; id < RULE_COUNT && !check->failed && !check->arena.exhausted; id++) {
        bool can_run = !rules[id].needs_process || (process && !process_failed(process));
        if (begin_rule(check, id) && can_run)
            rules[id].run(check);
    }
    return !check->failed;
}

/* Where no process can be modelled, the rules about the file alone still apply. */
static bool check_alone(struct check *check, struct eltool_process *process)
{
    const struct binary *file = process->file_operand.candidate.binary;
    struct object *object = file ? file->object : NULL;
    if (object && object->kind == ELTOOL_KIND_DEBUG_INFO)
        return true;
    check->object = object;
    bool loadable = object && !object_other_kind(object) && !object->dynamic.damage.status;
    if (loadable && !run_rules(check))
        fail_process(process, check->error);
    else if (loadable && !object->dynamic.needs.count &&
             process->failure.status == ELTOOL_UNSUPPORTED)
        return true;
    return report_damage(check, process) || process_sound(process, check->error);
}

static bool check_process(struct check *check, struct eltool_process *process)
{
    check->process = process;
    check->object = process->file->object;
    if (!run_rules(check))
        fail_process(process, check->error);
    if (!process_failed(process) && !check->findings.count)
        return true;
    if (process_answered(process, check->error))
        return true;
    /* What is found in a file that is being written is no answer. */
    if (process->target->known.is_stale)
        check->findings.count = 0;
    check->failed = true;
    return report_damage(check, process);
}

bool eltool_checker_check(struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct eltool_error *error)
{
    struct check check = {.checker = checker, .path = path, .error = error};
    struct eltool_process *process = build_process(target, path);
    if (!process)
        return fail_memory(error, path);
    bool done =
        process_failed(process) ? check_alone(&check, process) : check_process(&check, process);
    done = hand_in(&check) && done;
    eltool_process_close(process);
    arena_release(&check.arena);
    return done;
}

bool eltool_checker_findings(struct eltool_checker *checker, eltool_finding_visitor *visit,
                             void *data, struct eltool_error *error)
{
    struct check rest = {.checker = checker, .error = error};
    if (!rules_have_settings(checker, error))
        return false;
    if (begin_rule(&rest, RULE_EXPORTS))
        report_vanished_libraries(&rest);
    bool held = hand_in(&rest);
    arena_release(&rest.arena);
    if (held)
        visit_results(checker, visit, data);
    return held;
}
