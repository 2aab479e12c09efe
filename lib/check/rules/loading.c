#include "check/rules/loading.h"

#include <inttypes.h>

#include "check/provenance.h"
#include "check/report.h"
#include "explain/problems.h"
#include "process/tls.h"
#include "survey/file_names.h"

static bool concerns_provided(const struct check *check, const struct problem *problem)
{
    if (provenance_of(check, problem->object)->is_for_provided)
        return true;
    const struct convention *absent = absent_host_of(check);
    if (absent && problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY &&
        matches_any(absent->libraries, problem->subject))
        return true;
    /* The profile says which versions the target has. This machine may be older. */
    if (problem->version && !check->process->target->foreign &&
        check->checker->is_on[RULE_VERSION_CEILING] && is_promised(check, problem->library) &&
        !is_shipped(check, problem->library))
        return true;
    return problem->library && is_provided(check, problem->library);
}

static const char *advice_for_library(struct check *check, const struct problem *problem)
{
    member_list named = members_called(&check->checker->survey, problem->subject);
    const struct member *shipped = check->member ? nearest_library(named, check->member) : NULL;
    if (shipped && problem->has_general_advice)
        return words(
            check,
            "%s is not searched: add its folder to the RUNPATH of %s, or to --library-path "
            "if LD_LIBRARY_PATH will have it",
            shipped->path, name_of(problem->object));
    return words(check, "%s; if the target supplies it, say so with --provided", problem->advice);
}

/* Without its loader, where a target keeps the parts of its C library is not known. */
static bool follows_from_missing_loader(const struct eltool_process *process, const char *library)
{
    const struct loader *loader = process->loader;
    return !loader_object(loader) && (same_text(library, base_name(loader->name)) ||
                                      is_of_libc_family(process->traits, library));
}

static void report_problems(struct check *check, enum eltool_problem_kind kind)
{
    struct eltool_process *process = check->process;
    for (size_t i = 0; i < process->problems.count; i++) {
        struct problem *problem = &process->problems.items[i];
        if (problem->kind != kind || !problem->fatal || !is_judged(process, problem->object) ||
            concerns_provided(check, problem))
            continue;
        word_problem(process, problem);
        const char *advice = problem->advice;
        if (kind == ELTOOL_PROBLEM_MISSING_LIBRARY)
            advice = advice_for_library(check, problem);
        struct finding *finding = report(check, problem->subject, advice, "%s",
                                         with_actor(check, problem->object, problem->message));
        finding->is_error = true;
        if (kind == ELTOOL_PROBLEM_MISSING_LIBRARY) {
            set_user(check, finding, problem->object);
            if (follows_from_missing_loader(process, problem->subject))
                finding->cause = process->loader->name;
        }
        if (kind == ELTOOL_PROBLEM_START_UP)
            finding->culprit = library_of(&check->checker->survey, problem->object);
        if (kind == ELTOOL_PROBLEM_MISSING_VERSION && problem->library)
            finding->culprit = library_of(&check->checker->survey, problem->library);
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

/* DF_STATIC_TLS is not asked: linkers set it for uses of libc's block, and some never do. */
static void warn_of_static_tls(struct check *check)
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
    struct finding *finding =
        report(check, owners.items[0],
               "build without -ftls-model=initial-exec, or name the host with --host",
               "needs %" PRIu64 " bytes of static TLS (for %s), and dlopen has about %d for all "
               "plugins, or with musl none",
               total, join_texts(&check->arena, owners, 4), USUAL_SPARE_STATIC_TLS);
    set_user(check, finding, process->file);
}

void check_static_tls(struct check *check)
{
    if (check->process->info.host)
        report_problems(check, ELTOOL_PROBLEM_STATIC_TLS);
    else if (check->object->kind == ELTOOL_KIND_LIBRARY)
        warn_of_static_tls(check);
}
