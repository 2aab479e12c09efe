/* The rule unjudged: what the answer for a file lies with, and is not here. */
#include "check/rules/rules.h"
#include "process/undefined.h"

#define TO_JUDGE_IT "to judge it, give --root or --overlay"

static void note_absent_libraries(struct check *check)
{
    const struct eltool_process *process = check->process;
    list_each (problem, process->problems)
        if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY && problem->fatal &&
            answers_for(check, problem->object) &&
            !platform_provides(&check->platform, problem->subject) &&
            !is_fault(&check->platform, process, problem))
            report(check, problem->subject, TO_JUDGE_IT,
                   "%s %s, which is left to the target or a dependency",
                   with_actor(check, problem->object, "needs"), problem->subject);
}

/* The table of what each Python exports stands in for those of a wheel's tags. */
static bool knows_its_pythons(const struct platform *platform)
{
    if (!platform->absent_host || !matches_any(platform->absent_host->symbols, "Py_Initialize"))
        return false;
    if (platform->module_for.minor)
        return (platform->pythons.all.count || platform->pythons.is_for_any) &&
               is_known_python(platform->module_for);
    list_each (python, platform->pythons.all)
        if (!is_known_python(*python))
            return false;
    return platform->pythons.all.count;
}

static void note_absent_host(struct check *check)
{
    const struct platform *platform = &check->platform;
    if (!(platform->has_no_host || platform->lacks_program) ||
        !check->member->lacking_symbols.count || knows_its_pythons(platform) ||
        !has_bindings(check->process))
        return;
    undefined_list undefined = undefined_references(check->process);
    list_each (each, undefined) {
        if (platform_has_symbol(platform, each->reference->name, false) != ANSWER_UNKNOWN)
            continue;
        const char *kind = platform->absent_host ? platform->absent_host->kind : "a plugin";
        report(check, words(check, "the host of %s", kind),
               "to judge it, name the host with --host, or its package too",
               "is %s whose host is not here", kind);
        return;
    }
}

void check_unjudged(struct check *check)
{
    const char *system = check->member->fit.built_for;
    size_t earlier = check->findings.count;
    if (system) {
        report(check, system, "judge it with a tool for that, or leave it out", "is built for %s",
               system);
    } else if (check->process) {
        note_absent_libraries(check);
        /* The symbols that a library lacks may all be those of an absent library. */
        if (check->findings.count == earlier || check->platform.absent_host)
            note_absent_host(check);
    }
}
