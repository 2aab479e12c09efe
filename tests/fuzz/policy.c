/* Policy files. A mistake ends the program, so exit is turned into a jump. */
#include <fnmatch.h>
#include <setjmp.h>

#include "commands/check_policy.h"
#include "fuzz.h"

static jmp_buf *way_out;
static struct eltool_checker *checker;

_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);

void __wrap_exit(int status)
{
    if (way_out)
        longjmp(*way_out, 1);
    __real_exit(status);
}

/* A baseline would name any file on this machine, and has a fuzzer of its own. */
static void take(const struct option_spec *spec, const char *value)
{
    struct eltool_error error;
    if (strcmp(spec->name, "baseline") != 0)
        eltool_checker_set(checker, spec->name, value, &error);
}

static bool matches(const struct waiver *waiver, const struct eltool_finding *finding)
{
    return !strcmp(waiver->rule, finding->rule->name) &&
           fnmatch(waiver->verbatim.file, finding->file, FNM_NOESCAPE) == 0 &&
           fnmatch(waiver->verbatim.subject, finding->subject, FNM_NOESCAPE) == 0;
}

/* The index must leave no finding that a plain comparison would waive. */
static void match_findings(struct waivers waivers)
{
    const struct eltool_rule *rule = eltool_rule_at(0);
    const struct eltool_finding *findings[] = {
        &(struct eltool_finding){rule, "dist/a", "libx.so", "", .is_error = true},
        &(struct eltool_finding){rule, "dist/a b", "lib[x].so", "", .is_error = true},
        &(struct eltool_finding){rule, "d\n", "", "", .is_error = true}};
    struct report report = {findings, .count = COUNT_OF(findings), .errors = COUNT_OF(findings)};
    apply_waivers(waivers, &report);
    for (size_t i = 0; i < waivers.count; i++)
        for (size_t k = 0; k < report.count; k++)
            if (matches(&waivers.items[i], findings[k]))
                abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct option_spec options[MOST_OPTIONS];
    static struct command command;
    static struct policy policy;
    struct eltool_error error;
    jmp_buf jump;
    for (size_t i = 0; check_command.options[i].name; i++) {
        options[i] = check_command.options[i];
        options[i].take = options[i].take ? take : NULL;
    }
    command = check_command;
    command.options = options;
    settings.command = &command;
    policy = (struct policy){.path = as_file(data, size)};
    checker = eltool_checker_open(&error);
    way_out = &jump;
    if (!setjmp(jump)) {
        read_policy(&policy);
        match_findings(policy.waivers);
    }
    way_out = NULL;
    release_policy(&policy);
    eltool_checker_close(checker);
    return 0;
}
