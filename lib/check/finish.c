/* The second pass: plugins in their hosts, and the tree as a whole. */
#include <stdlib.h>

#include "check/results.h"
#include "check/running.h"
#include "process/build.h"
#include "survey/hosts.h"
#include "survey/roles.h"

static int compare_results(const void *left, const void *right)
{
    const struct member *a = (*(struct result *const *)left)->member;
    const struct member *b = (*(struct result *const *)right)->member;
    return strcmp(a ? a->path : "", b ? b->path : "");
}

static void survey_tree(struct eltool_checker *checker, struct eltool_target *target)
{
    bool is_first = !checker->survey.target;
    checker->survey.target = target;
    if (!is_first || !checker->results.count)
        return;
    qsort(checker->results.items, checker->results.count, sizeof(struct result *), compare_results);
    find_hosts(&checker->survey);
}

/* Even without a host, a message can now say why a symbol or a library is missing. */
static bool has_news(const struct survey *survey, const struct member *member)
{
    enum evidence evidence = member->placement.lead.evidence;
    if (evidence && (evidence != EVIDENCE_OPTION || member->lacking_libraries.count))
        return true;
    if (member->lacking_symbols.count)
        return true;
    list_each (name, member->lacking_libraries)
        if (members_called(survey, *name).count)
            return true;
    return false;
}

static void withdraw_findings(struct result *result)
{
    list_each (finding, result->findings)
        finding->is_explained |= finding->pattern->rule->depends_on_host;
}

/* A library that lacks the very symbols that it is needed for is not one to drop. */
static void excuse_unused_culprits(struct check *check, struct result *result)
{
    struct map culprits = {0};
    list_each (finding, check->findings)
        if (finding->culprit && finding->culprit->soname && finding->user)
            map_add(&check->arena, &culprits, finding->culprit->soname, finding);
    list_each (finding, result->findings)
        if (finding->pattern->rule == &rules[RULE_UNUSED_LIBRARY])
            finding->is_explained |= map_get(&culprits, finding->name) != NULL;
}

static bool judge_in(struct check *check, struct result *result, struct eltool_process *process)
{
    if (!process_sound(process, check->error))
        return false;
    check_process(check, process);
    if (!conclude(check))
        return false;
    note_loads(&check->checker->survey, result->member, process);
    withdraw_findings(result);
    excuse_unused_culprits(check, result);
    return hand_in_again(check, result);
}

static bool judge_again(struct eltool_checker *checker, struct result *result,
                        struct eltool_error *error)
{
    const struct member *member = result->member;
    struct check check = {checker, member->path, .member = member, .error = error};
    struct eltool_process *process =
        build_hosted(checker->survey.target, &member->placement.hosting, member->path);
    bool done = process ? judge_in(&check, result, process) : fail_memory(error, member->path);
    eltool_process_close(process);
    arena_release(&check.arena);
    return done;
}

static bool judge_tree(struct eltool_checker *checker, struct eltool_error *error)
{
    struct check check = {.checker = checker, .error = error};
    for (enum rule_id id = 0; id < RULE_COUNT && !check.failed; id++)
        if (begin_rule(&check, id) && rules[id].run_on_tree)
            rules[id].run_on_tree(&check);
    bool done = hand_in(&check, NULL) && !check.failed;
    arena_release(&check.arena);
    return done;
}

bool eltool_checker_finish(struct eltool_checker *checker, struct eltool_target *target,
                           struct eltool_error *error)
{
    survey_tree(checker, target);
    while (checker->finished < checker->results.count) {
        struct result *result = checker->results.items[checker->finished++];
        if (result->member && has_news(&checker->survey, result->member) &&
            !judge_again(checker, result, error))
            return false;
    }
    if (checker->has_tree_result)
        return true;
    checker->has_tree_result = true;
    return judge_tree(checker, error);
}

bool eltool_checker_roles(struct eltool_checker *checker, struct eltool_target *target,
                          eltool_role_visitor *visit, void *data, struct eltool_error *error)
{
    survey_tree(checker, target);
    visit_roles(&checker->survey, visit, data);
    return survey_held(&checker->survey, error);
}
