/* Policy files. A mistake ends the program, so exit is turned into a jump. */
#include <setjmp.h>

#include "commands/check.h"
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
        is_waived(&policy,
                  &(struct eltool_finding){eltool_rule_at(0), "./dist/a", "libx.so", "", true});
    }
    way_out = NULL;
    free(policy.text);
    free(policy.waivers);
    eltool_checker_close(checker);
    return 0;
}
