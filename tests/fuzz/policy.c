/* Policy files, and the index by which waivers meet findings. */
#include <fnmatch.h>

#include "check/checker.h"
#include "fuzz.h"

/* A line that is refused would end the reading. */
static bool take(const struct eltool_setting *setting, void *checker, struct eltool_error *error)
{
    eltool_checker_set(checker, setting->name, setting->value, error);
    return true;
}

static bool matches(const struct waiver *waiver, const struct eltool_finding *finding)
{
    return &waiver->rule->public == finding->rule &&
           fnmatch(waiver->verbatim.file, finding->file, FNM_NOESCAPE) == 0 &&
           fnmatch(waiver->verbatim.subject, finding->subject, FNM_NOESCAPE) == 0;
}

/* The index must leave no finding that a plain comparison would waive. */
static void match_findings(waiver_list waivers)
{
    const struct eltool_rule *rule = eltool_rule_at(0);
    const struct eltool_finding *all[] = {
        &(struct eltool_finding){rule, "dist/a", "libx.so", "", .is_error = true},
        &(struct eltool_finding){rule, "dist/a b", "lib[x].so", "", .is_error = true},
        &(struct eltool_finding){rule, "d\n", "", "", .is_error = true}};
    finding_list findings = {all, .count = COUNT_OF(all)};
    struct arena scratch = {0};
    apply_waivers(waivers, &findings, &scratch);
    list_each (waiver, waivers)
        list_each (finding, findings)
            if (matches(waiver, *finding))
                abort();
    arena_release(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct eltool_error error;
    struct eltool_checker *checker = eltool_checker_open(&error);
    struct eltool_target *target = eltool_target_open(NULL, &error);
    if (!checker || !target)
        abort();
    if (eltool_checker_read_policy(checker, target, as_file(data, size), take, checker, &error))
        match_findings(checker->waivers);
    eltool_checker_close(checker);
    eltool_target_close(target);
    return 0;
}
