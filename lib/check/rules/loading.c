/* The loader's own reasons to stop. */
#include <inttypes.h>

#include "check/rules/rules.h"
#include "explain/problems.h"
#include "process/tls.h"
#include "survey/file_names.h"

static bool is_told(const struct check *check, const struct problem *problem)
{
    return is_fault(&check->platform, check->process, problem) &&
           !(problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY &&
             is_supplied_by_others(check->survey, check->member, check->process, problem->object,
                                   problem->subject));
}

static const char *advice_for_library(struct check *check, const struct problem *problem)
{
    member_list named = members_called(check->survey, problem->subject);
    const struct member *shipped = nearest_library(named, check->member);
    bool is_shipped_here = shipped && !shipped->input.is_of_another_package;
    const char *undeclared = is_shipped_here ? NULL : advice_on_undeclared(check, problem->subject);
    if (undeclared)
        return undeclared;
    if (shipped && (problem->has_general_advice ||
                    (check->target->stand_in && !check->process->distrusted.count)))
        return words(
            check, "%s is not searched: add its folder to the RUNPATH of %s, or to --library-path",
            shipped->path, name_of(problem->object));
    return problem->has_general_advice ? "ship or install it, or name it in --provided"
                                       : problem->advice;
}

/* Without its loader, where a target keeps the parts of its C library is not known. */
static bool follows_from_missing_loader(const struct eltool_process *process, const char *library)
{
    const struct loader *loader = process->loader;
    return !loader_object(loader) && (same_text(library, base_name(loader->name)) ||
                                      is_of_libc_family(process->traits, library));
}

static bool fails_in_any_host(const struct check *check, const struct problem *problem)
{
    if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY)
        return is_among_texts(check->member->lacking_libraries, problem->subject);
    return problem->kind != ELTOOL_PROBLEM_STATIC_TLS && check->member->fails_alone;
}

static void report_problems(struct check *check, enum eltool_problem_kind kind)
{
    struct eltool_process *process = check->process;
    for (size_t i = 0; i < process->problems.count; i++) {
        struct problem *problem = &process->problems.items[i];
        if (problem->kind != kind || !is_told(check, problem))
            continue;
        word_problem(process, problem);
        const char *advice = problem->advice;
        if (kind == ELTOOL_PROBLEM_MISSING_LIBRARY)
            advice = advice_for_library(check, problem);
        if (kind == ELTOOL_PROBLEM_MISSING_VERSION)
            advice = advice_on_lost_copy(check, problem->library, advice);
        struct finding *finding = report(check, problem->subject, advice, "%s",
                                         with_actor(check, problem->object, problem->message));
        finding->is_error = !has_guessed_host(check) || fails_in_any_host(check, problem);
        finding->user = kind == ELTOOL_PROBLEM_MISSING_LIBRARY
                            ? library_of(check->survey, problem->object)
                            : NULL;
        if (kind == ELTOOL_PROBLEM_MISSING_LIBRARY &&
            follows_from_missing_loader(process, problem->subject))
            finding->cause = process->loader->name;
        if (kind == ELTOOL_PROBLEM_START_UP)
            finding->culprit = library_of(check->survey, problem->object);
        if (kind == ELTOOL_PROBLEM_MISSING_VERSION && problem->library)
            finding->culprit = library_of(check->survey, problem->library);
    }
}

void check_missing_libraries(struct check *check)
{
    report_problems(check, ELTOOL_PROBLEM_MISSING_LIBRARY);
}

void check_bad_libraries(struct check *check)
{
    report_problems(check, ELTOOL_PROBLEM_BAD_LIBRARY);
    /* The file's own stack has a rule of its own. */
    if (!object_wants_executable_stack(check->object))
        report_problems(check, ELTOOL_PROBLEM_EXECUTABLE_STACK);
}

void check_missing_versions(struct check *check)
{
    report_problems(check, ELTOOL_PROBLEM_MISSING_VERSION);
}

void check_version_sources(struct check *check)
{
    report_problems(check, ELTOOL_PROBLEM_UNLOADED_VERSION_SOURCE);
}

void check_start_up_problems(struct check *check)
{
    report_problems(check, ELTOOL_PROBLEM_START_UP);
}

/* libc's block is there before any dlopen. */
static bool could_need_room(const struct eltool_process *process, const struct module *module)
{
    return module->tls_module && module != process->interpreter &&
           !same_text(module->object->dynamic.soname, "libc.so.6");
}

static void mark_static_blocks(struct eltool_process *process, struct module *user)
{
    const struct references *references = binary_references(user->binary, &process->failure);
    if (!references)
        return;
    list_each (reference, references->list) {
        struct module *owner =
            reference->uses & USE_STATIC_TLS ? resolve(process, user, reference).module : NULL;
        if (owner && could_need_room(process, owner))
            owner->marked = true;
    }
}

/* DF_STATIC_TLS is not asked: linkers set the flag for uses of libc's block, and some never do. */
static void note_static_tls(struct check *check)
{
    struct eltool_process *process = check->process;
    text_list owners = {0};
    uint64_t total = 0, possible = 0;
    bool shipped = false;
    list_each (module, process->modules) {
        possible += could_need_room(process, *module) ? tls_segment(*module)->p_memsz : 0;
        shipped |= could_need_room(process, *module) && is_shipped(check, *module);
    }
    if ((!shipped && possible <= USUAL_SPARE_STATIC_TLS) || !open_scopes(process))
        return;
    list_each (module, process->modules)
        mark_static_blocks(process, *module);
    shipped = false;
    list_each (module, process->modules) {
        if (!(*module)->marked)
            continue;
        (*module)->marked = false;
        total += tls_segment(*module)->p_memsz;
        shipped |= is_shipped(check, *module);
        list_add(&check->arena, &owners, name_of(*module));
    }
    if (!owners.count || (!shipped && total <= USUAL_SPARE_STATIC_TLS))
        return;
    struct judging *judging = check->judging;
    pthread_mutex_lock(&judging->lock);
    list_add(
        &judging->arena, &judging->tls_users,
        (struct tls_user){check->member, arena_text(&judging->arena, owners.items[0]),
                          arena_text(&judging->arena, join_texts(&check->arena, owners, 4)), total,
                          process->traits->spare_static_tls && total <= USUAL_SPARE_STATIC_TLS});
    pthread_mutex_unlock(&judging->lock);
}

/* Whether another file of the tree loads a library is known only after all have been described. */
void check_static_tls_of_unloaded(struct check *check)
{
    list_each (user, check->judging->tls_users) {
        check->path = user->member->path;
        if (user->member->library->needer &&
            is_in_named_folder(check->survey, check->target, user->member))
            continue;
        struct finding *finding = report(
            check, user->first_owner,
            "build without -ftls-model=initial-exec, or name the host with --host",
            "needs %" PRIu64 " bytes of static TLS (for %s), and dlopen has about %d for all "
            "plugins, or with musl none",
            user->size, user->owners, USUAL_SPARE_STATIC_TLS);
        finding->is_hygiene = user->fits;
        finding->is_for_builder = true;
    }
}

void check_static_tls(struct check *check)
{
    if (check->process->info.host)
        report_problems(check, ELTOOL_PROBLEM_STATIC_TLS);
    else if (check->object->kind == ELTOOL_KIND_LIBRARY)
        note_static_tls(check);
}
