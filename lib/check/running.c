#include "check/running.h"

#include "check/provenance.h"
#include "check/report.h"

bool begin_rule(struct check *check, enum rule_id id)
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
        bool is_due = rules[id].run && (!check->member || rules[id].depends_on_host);
        if (begin_rule(check, id) && can_run && is_due)
            rules[id].run(check);
    }
    return !check->failed;
}

bool check_alone(struct check *check, struct eltool_process *process)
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

void check_process(struct check *check, struct eltool_process *process)
{
    check->process = process;
    check->object = process->file->object;
    if (!run_rules(check))
        fail_process(process, check->error);
}

bool conclude(struct check *check)
{
    struct eltool_process *process = check->process;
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
