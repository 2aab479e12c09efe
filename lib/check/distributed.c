/*
 * Whose fault a finding is. Whoever ships a system or a conda environment can do little about a
 * plugin or a library that its distributor has shipped that way, and that no program starts with.
 */
#include "check/checker.h"
#include "installed/distribution.h"
#include "survey/file_names.h"

struct blaming {
    struct judging *judging;
    const struct root *root;
    struct arena arena;
    struct map by_top; /* the distributions that are open */
    LIST(struct distribution *) all;
};

bool may_be_distributors(const struct check *check, const struct finding *finding,
                         const struct member *member)
{
    const struct rule *rule = finding->rule;
    if (!member || !member->input.is_found || check->survey->artifact->platform.dependencies ||
        is_enabled_by_name(check->judging, &rule->public) ||
        !same_text(rule->public.group, "default"))
        return false;
    /* A helper for 32-bit programs has its loader only where such programs are installed. */
    bool is_helper =
        !is_in_program_folder(member->path) && same_text(rule->public.name, "missing-library") &&
        check->process &&
        (finding->name[0] == '/' || is_part_of_libc(check->process->loader, finding->name));
    return finding->is_error ? member->kind == ELTOOL_KIND_LIBRARY || is_helper
                             : finding->is_for_builder;
}

/* The conda environment that the file lies in, or else its system; or NULL. */
static struct distribution *distribution_of(struct blaming *blaming, const struct member *member)
{
    struct arena *arena = &blaming->arena;
    const char *top = NULL;
    struct found found;
    if (root_find_real(blaming->root, member->path, &found))
        return NULL;
    for (char *slash; !top && (slash = strrchr(found.buffer, '/')) && slash > found.buffer;) {
        *slash = '\0';
        if (map_get(&blaming->by_top, found.buffer) ||
            is_conda_environment(blaming->root, found.buffer))
            top = arena_text(arena, found.buffer);
    }
    if (!top && !is_whole_system(blaming->judging->survey->artifact))
        return NULL;
    const char *key = top ? top : "";
    struct distribution *distribution =
        map_record(arena, &blaming->by_top, key, strlen(key), struct distribution);
    if (distribution && !distribution->top) {
        open_distribution(distribution, blaming->root, top);
        list_add(arena, &blaming->all, distribution);
    }
    return distribution;
}

typedef bool file_test(struct distribution *distribution, const struct owned_file *file);

/* An environment takes the C library from its system, which is not the environment's concern. */
static bool is_as_distributed(struct distribution *distribution, const char *path, file_test *test)
{
    struct found real;
    const struct owned_file *file = origin_of(distribution, path);
    return file ? test(distribution, file)
                : !root_find_real(distribution->catalog.root, path, &real) &&
                      !starts_with(real.file.path, distribution->top);
}

static bool are_as_distributed(struct distribution *distribution, library_list libraries,
                               file_test *test)
{
    list_each (library, libraries)
        if (!is_as_distributed(distribution, path_of(*library), test) ||
            (!(*library)->member && (*library)->soname &&
             has_lost_file(distribution, (*library)->soname)))
            return false;
    return true;
}

/* The file's own libraries and its host are the likeliest to have lost what it lacks. */
static bool is_process_as_distributed(struct distribution *distribution,
                                      const struct survey *survey, const struct member *member)
{
    const struct placement *placement = &member->placement;
    const struct member *host =
        placement->hosting.host ? member_at(survey, placement->hosting.host) : NULL;
    list_each (call, placement->hosting.calls)
        if (!is_as_distributed(distribution, call->name, is_unchanged))
            return false;
    return are_as_distributed(distribution, placement->needs, is_unchanged) &&
           are_as_distributed(distribution, placement->loads, seems_unchanged) &&
           (!host || (is_as_distributed(distribution, host->path, is_unchanged) &&
                      are_as_distributed(distribution, host->loads, seems_unchanged)));
}

/* Only the files that could have had what is lacking are read. */
static bool is_cause_intact(struct distribution *distribution, const struct survey *survey,
                            const struct draft *draft, struct known_package *package)
{
    const struct eltool_finding *record = draft->record;
    if ((draft->member->kind == ELTOOL_KIND_LIBRARY && draft->member->library->program) ||
        lacks_dependency(distribution, package))
        return false;
    if (same_text(record->rule->name, "missing-library"))
        return !has_lost_file(distribution, record->subject) &&
               is_as_distributed(distribution, path_of(draft->user), is_unchanged);
    bool is_in_doubt = draft->member->placement.lead.strength == GUESS;
    bool has_no_definer = same_text(record->rule->name, "missing-symbol") &&
                          !definers_of(survey, record->symbol).count;
    return is_process_as_distributed(distribution, survey, draft->member) &&
           ((!has_no_definer && !is_in_doubt) ||
            is_intact_with_dependencies(distribution, package));
}

static void put_down_to(struct blaming *blaming, struct distribution *distribution,
                        struct draft *draft, const struct known_package *package)
{
    struct arena *arena = &blaming->judging->checker->arena;
    struct eltool_finding *record = draft->record;
    const char *name = package->declared.name;
    bool is_optional = same_text(record->rule->name, "missing-library") &&
                       lacks_recommendation(distribution, package);
    record->rule = is_optional ? &rule_named("unjudged")->public : record->rule;
    record->is_error = is_enabled_by_name(blaming->judging, record->rule);
    record->advice =
        arena_printf(arena,
                     is_optional ? "%s recommends or suggests packages that are not installed"
                                 : "%s ships it so, which matters only if it is used",
                     name);
    record->cause = arena_join(arena, record->rule->name, ":", name);
    draft->culprit = NULL;
}

static void blame(struct blaming *blaming, struct draft *draft)
{
    struct distribution *distribution = distribution_of(blaming, draft->member);
    const struct owned_file *file =
        distribution ? origin_of(distribution, draft->member->path) : NULL;
    if (file && !draft->record->is_error)
        draft->is_hygiene = seems_unchanged(distribution, file);
    else if (file && is_unchanged(distribution, file) &&
             is_cause_intact(distribution, blaming->judging->survey, draft, file->owner))
        put_down_to(blaming, distribution, draft, file->owner);
}

void blame_distributors(struct judging *judging)
{
    struct blaming blaming = {judging, .root = &judging->survey->target->root};
    list_each (draft, judging->drafts)
        if (draft->member && !draft->is_hygiene)
            blame(&blaming, draft);
    list_each (distribution, blaming.all) {
        judging->arena.exhausted |= (*distribution)->catalog.arena.exhausted;
        arena_release(&(*distribution)->catalog.arena);
    }
    judging->arena.exhausted |= blaming.arena.exhausted;
    arena_release(&blaming.arena);
}
