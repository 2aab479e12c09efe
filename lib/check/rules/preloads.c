/* Preloads that the loader drops, after which the program runs as if none had been asked for. */
#include "check/rules/rules.h"
#include "explain/problems.h"
#include "process/build.h"

static void report_dropped(struct check *check, struct eltool_process *process, const char *actor,
                           bool counts_systems_own)
{
    for (size_t i = 0; i < process->problems.count; i++) {
        struct problem *problem = &process->problems.items[i];
        if (!is_about_dropped_preload(problem) ||
            (!counts_systems_own && is_among_texts(process->loader->preloads, problem->subject)))
            continue;
        word_problem(process, problem);
        report(check, problem->subject, arena_text(&check->arena, problem->advice), "%s%s", actor,
               problem->message);
    }
}

/* What a whole system preloads is meant for its command, and not for each of its programs. */
void check_preloads(struct check *check)
{
    if (check->target->options.preload || check->process->is_restart)
        report_dropped(check, check->process, "", check->process->is_restart);
}

void check_preloads_of_system(struct check *check)
{
    const struct artifact *artifact = check->survey->artifact;
    const struct root *root = &check->target->root;
    if (!is_whole_system(artifact) || check->target->options.preload)
        return;
    const char *program = program_of_image(check);
    program = program ? program : root_join(root, &check->arena, "/bin/sh");
    struct eltool_process *process = build_hosted(check->target, &(struct hosting){0}, program);
    check->path =
        artifact->whole_package ? artifact->whole_package : artifact->inputs.items[0].path;
    if (process && !process_failed(process))
        report_dropped(check, process, words(check, "its program %s ", root_strip(root, program)),
                       true);
    close_trial(process, &check->arena);
}
