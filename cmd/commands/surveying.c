#include "commands/surveying.h"

struct eltool_checker *open_checker(void)
{
    struct eltool_error error;
    struct eltool_checker *checker = eltool_checker_open(&error);
    exit_unless(checker, &error);
    return checker;
}

void set_or_exit(struct eltool_checker *checker, const char *setting, const char *value)
{
    struct eltool_error error;
    exit_unless(eltool_checker_set(checker, setting, value, &error), &error);
}

int survey_operands(struct eltool_checker *checker, struct eltool_target *target)
{
    struct eltool_error error;
    struct outcome outcome = {0};
    struct operands operands = gather_operands(target);
    for (size_t i = 0; i < settings.hosts.count; i++)
        set_or_exit(checker, "host", settings.hosts.items[i]);
    for (size_t i = 0; i < operands.count; i++) {
        const struct input *input = &operands.items[i];
        if (input->failure) {
            complain(input->path, "%s", strerror(input->failure));
            outcome.status = EXIT_TROUBLE;
        } else {
            exit_unless(eltool_checker_add(checker, target, input->path, &error), &error);
        }
    }
    release_operands(&operands);
    for (; !eltool_checker_finish(checker, NULL, &error); outcome.status = EXIT_TROUBLE)
        report_error(&error);
    eltool_target_close(target);
    hide_progress();
    const struct eltool_summary *summary = eltool_checker_summary(checker, &error);
    exit_unless(summary, &error);
    outcome.answered = summary->files;
    complain_if_none(outcome);
    return outcome.status;
}
