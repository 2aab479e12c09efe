#include "survey/pipeline.h"

#include <bsd/stdlib.h>

#include "process/build.h"
#include "survey/file_names.h"
#include "survey/steps.h"

enum {
    MANY_MEMBERS = 1500
};

struct pass {
    struct survey survey;
    const struct view *view;
    void *data;
    size_t files_read;
    /* Under the survey's lock. */
    struct failures *failures;
    size_t files, done, judged;
};

/* Every file fails for a bad host in the same way, so that is told once. */
static void fail_file(struct pass *pass, struct input input, size_t order,
                      const struct eltool_error *error)
{
    if (input.has_failed || (input.is_found && error->status == ELTOOL_WRONG_KIND))
        return;
    bool blames_host = same_text(input.host, error->path) ||
                       is_among_texts(pass->survey.artifact->platform.hosts, error->path);
    pass->survey.artifact->has_failures = true;
    list_each (failure, pass->failures->all)
        if (blames_host && same_text(failure->path, error->path))
            return;
    add_failure(pass->failures, blames_host ? 0 : order, blames_host ? NULL : input.path, error);
}

/* Closes the process, which is NULL if memory has run out. */
static void judge(struct pass *pass, struct input input, size_t order, struct member *member,
                  struct eltool_process *process)
{
    struct eltool_error error;
    if (member)
        member->is_judged = true;
    if (input.is_of_another_package) {
        eltool_process_close(process);
        return;
    }
    bool is_judged =
        process && pass->view->judge
            ? pass->view->judge(pass->data, input.path, member, process, &error)
            : (process && !process->arena.exhausted) || fail_memory(&error, input.path);
    eltool_process_close(process);
    pthread_mutex_lock(&pass->survey.lock);
    pass->judged += is_judged;
    if (!is_judged)
        fail_file(pass, input, order, &error);
    if (pass->files > 1)
        count_files(pass->survey.target, ++pass->done, pass->files, false);
    pthread_mutex_unlock(&pass->survey.lock);
}

/* Most files stand alone and lack nothing, and are judged in the process that describes them. */
static void describe(struct pass *pass, struct member *member, struct eltool_process *process)
{
    if (process)
        describe_member(&pass->survey, member, process);
    if (process && !member->launcher &&
        (member->launcher = launcher_for(&pass->survey, process->target, member))) {
        struct eltool_target *target = process->target;
        eltool_process_close(process);
        describe(pass, member, new_process(target, member->path));
        return;
    }
    if (!member->has_process || member->input.is_of_another_package ||
        (!pass->view->waits_for_all_files && stands_alone(&pass->survey, member)))
        judge(pass, member->input, member->order, member, process);
    else
        eltool_process_close(process);
}

static void note_other_file(struct survey *survey, const char *path, const struct head *head)
{
    text_list *list = is_named_as_library(path) ? &survey->others_named_as_libraries
                      : may_be_launcher(path, (struct span){head->bytes, head->size})
                          ? &survey->possible_launchers
                          : NULL;
    if (!list)
        return;
    pthread_mutex_lock(&survey->lock);
    list_add(&survey->arena, list, arena_text(&survey->arena, path));
    pthread_mutex_unlock(&survey->lock);
}

/* Whether a library stands alone depends on the programs, so those are described first. */
static void read_file(void *data, struct eltool_target *target, size_t index)
{
    struct pass *pass = data;
    index += pass->files_read;
    struct input input = pass->survey.artifact->files.items[index];
    struct eltool_process *process = new_process(target, input.path);
    struct member *member =
        process && !process_failed(process) ? add_member(&pass->survey, process, index) : NULL;
    if (!member) {
        if (process && process->failure.status == ELTOOL_WRONG_KIND && input.is_found)
            note_other_file(&pass->survey, input.path, &process->file_operand.own.head);
        judge(pass, input, index, NULL, process);
        return;
    }
    read_imports_of(member, object_of_file(process));
    if (member->kind == ELTOOL_KIND_LIBRARY)
        eltool_process_close(process);
    else
        describe(pass, member, process);
}

static void read_new_files(struct pass *pass)
{
    struct artifact *artifact = pass->survey.artifact;
    on_all_threads(artifact, artifact->files.count - pass->files_read, read_file, pass);
    pass->files_read = artifact->files.count;
}

static bool may_have_plugins(const struct survey *survey)
{
    list_each (member, survey->members)
        if ((*member)->kind == ELTOOL_KIND_LIBRARY && !is_made_for_linking(*member) &&
            !(*member)->fit.built_for)
            return !survey->artifact->platform.hosts.count && !(*member)->input.host;
    return false;
}

static void describe_launched(void *data, struct eltool_target *target, size_t index)
{
    struct pass *pass = data;
    struct member *member = pass->survey.members.items[index];
    if (member->kind != ELTOOL_KIND_PROGRAM || member->is_judged)
        member->launcher = NULL;
    else if (member->launcher || (member->launcher = launcher_for(&pass->survey, target, member)))
        describe(pass, member, new_process(target, member->path));
}

static void describe_library(void *data, struct eltool_target *target, size_t index)
{
    struct pass *pass = data;
    struct member *member = pass->survey.members.items[index];
    if (member->kind == ELTOOL_KIND_LIBRARY)
        describe(pass, member, new_process(target, member->path));
}

static void judge_in_place(void *data, struct eltool_target *target, size_t index)
{
    struct pass *pass = data;
    struct member *member = pass->survey.members.items[index];
    if (!member->is_judged)
        judge(pass, member->input, member->order, member,
              build_hosted(target, &member->placement.hosting, member->path));
}

/* The later steps read few of the libraries of a large tree again, and need the memory. */
static void forget_libraries(const struct survey *survey)
{
    for (size_t i = 0; i < MOST_THREADS && survey->members.count > MANY_MEMBERS; i++)
        if (survey->artifact->targets[i] && !survey->artifact->targets[i]->open_processes)
            target_forget(survey->artifact->targets[i]);
}

/* Each step only adds to what the steps before it have made. */
static void survey_and_judge(struct pass *pass)
{
    struct survey *survey = &pass->survey;
    struct artifact *artifact = survey->artifact;

    read_new_files(pass);
    if (may_have_plugins(survey))
        add_possible_hosts(artifact);
    read_new_files(pass);
    arena_release(&artifact->listing);
    index_members(survey);
    find_launchers(survey);
    on_all_threads(artifact, survey->launchers.count ? survey->members.count : 0, describe_launched,
                   pass);
    link_programs(survey);
    link_mentions(survey);

    on_all_threads(artifact, survey->members.count, describe_library, pass);
    forget_libraries(survey);
    link_needers(survey);
    find_definers(survey);
    find_embedders(survey);

    place_members(survey);
    link_loaders(survey);
    find_lost_hosts(survey);

    on_all_threads(artifact, survey->members.count, judge_in_place, pass);
}

static bool survey_held(const struct survey *survey, struct eltool_error *error)
{
    list_each (member, survey->members)
        if (!arena_held(&(*member)->arena, (*member)->path, error))
            return false;
    const struct dependencies *dependencies = survey->artifact->platform.dependencies;
    return (!dependencies || arena_held(&dependencies->arena, NULL, error)) &&
           arena_held(&survey->arena, NULL, error) && arena_held(&survey->scans, NULL, error);
}

static int compare_failures(const void *left, const void *right)
{
    const struct failure *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static size_t view_artifact(struct pass *pass, const struct sorting *sorting)
{
    struct survey *survey = &pass->survey;
    struct eltool_error error;
    bool is_package = survey->artifact->format;
    if (pass->view->begin)
        pass->view->begin(pass->data, survey);
    survey_and_judge(pass);
    survey->is_void =
        !pass->judged && !is_package && (pass->failures->all.count || !is_only_artifact(sorting));
    bool is_sound = pass->view->conclude(pass->data, survey, &error);
    is_sound = survey_held(survey, &error) && is_sound;
    if (!is_sound)
        add_failure(pass->failures, SIZE_MAX, NULL, &error);
    list_each (member, survey->members)
        arena_release(&(*member)->arena);
    arena_release(&survey->arena);
    arena_release(&survey->scans);
    return pass->judged ? pass->judged : is_sound && is_package;
}

size_t run_pipeline(struct sorting *sorting, input_list inputs, const struct view *view, void *data)
{
    struct failures *failures = sorting->failures;
    size_t judged = 0, sorted = failures->all.count;
    start_sorting(sorting, inputs);
    convention_list conventions = read_conventions(&sorting->arena);
    for (struct artifact *artifact; (artifact = next_artifact(sorting));) {
        struct pass pass = {{.artifact = artifact,
                             .target = artifact->targets[0],
                             .conventions = conventions,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .scan_lock = PTHREAD_MUTEX_INITIALIZER,
                             .proposal_made = PTHREAD_COND_INITIALIZER},
                            view,
                            data,
                            .failures = failures,
                            .files = artifact->files.count};
        judged += view_artifact(&pass, sorting);
        close_artifact(artifact);
        if (failures->all.count > sorted)
            mergesort(failures->all.items + sorted, failures->all.count - sorted,
                      sizeof(struct failure), compare_failures);
        sorted = failures->all.count;
    }
    end_sorting(sorting);
    return judged;
}
