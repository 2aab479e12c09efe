/* Loading a set, which is a library with all that must be copied with it, and starting a group. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "exec/copy/copy.h"
#include "exec/copy/plan.h"
#include "exec/copy/scope.h"
#include "exec/dl/dl.h"

static struct eltool_plan *plan_for(struct set *set, const struct module *module,
                                    struct eltool_error *error)
{
    if (module == set->plan->process->file)
        return set->plan;
    return part_of(set, module)->plan =
               cached_plan(set->group->plan, full_path_of(&set->arena, module), error);
}

static bool add_copy(struct set *set, struct module *module, struct eltool_error *error)
{
    struct eltool_plan *plan = plan_for(set, module, error);
    if (!plan || !prepare_plan(plan, error))
        return false;
    struct eltool_copy *copy = arena_new(&set->arena, struct eltool_copy, 1);
    if (!copy)
        return fail_memory(error, plan->path);
    *copy = (struct eltool_copy){.set = set, .plan = plan, .module = module};
    part_of(set, module)->library.copy = copy;
    list_add(&set->arena, &set->copies, copy);
    return arena_held(&set->arena, plan->path, error);
}

static bool add_copies(struct set *set, struct eltool_error *error)
{
    list_each (module, last_load(set->plan->process)->constructor_order)
        if (part_of(set, *module)->is_new_copy && !add_copy(set, *module, error))
            return false;
    return true;
}

struct set *begin_set(struct group *group, struct eltool_plan *plan, int flags,
                      struct eltool_error *error)
{
    struct set *set = arena_bootstrap(sizeof *set);
    if (!set) {
        set_system_error(error, plan->path, ENOMEM);
        return NULL;
    }
    set->group = group;
    set->plan = plan;
    plan->holds++;
    set->flags = flags;
    set->references = 1;
    TAILQ_INSERT_TAIL(&group->sets, set, link);
    if (choose_copies(set, error) && add_copies(set, error))
        return set;
    discard_set(set);
    return NULL;
}

static void list_needs(struct set *set, struct eltool_copy *copy)
{
    for (const struct eltool_need *need = copy->module->public.needs; need; need = need->next) {
        struct library library = part_of(set, module_of(need->object))->library;
        if (library.copy)
            add_need_of_set(set, library.copy->set);
        if (library.copy || library.handle)
            list_add(&set->arena, &copy->needs, library);
    }
}

static bool bind_copies(struct set *set, struct eltool_error *error)
{
    list_each (copy, set->copies)
        list_needs(set, *copy);
    list_each (copy, set->copies)
        (*copy)->scope = local_scope_of(&set->arena, *copy);
    if (!arena_held(&set->arena, set->plan->path, error))
        return false;
    library_list scopes = search_order(&set->arena, set->group, root_copy(set));
    list_each (copy, set->copies)
        if (!bind_imports(*copy, scopes, error))
            return false;
    return true;
}

static bool relocate_copies(struct set *set, struct eltool_error *error)
{
    struct fixups_left left = {0};
    list_each (copy, set->copies) {
        struct fixups_left its = write_addresses(*copy);
        left.for_tls |= its.for_tls;
        left.for_resolvers |= its.for_resolvers;
    }
    list_each (copy, set->copies)
        if (!allocate_tls(*copy, error))
            return false;
    show_to_debugger(set);
    list_each (copy, set->copies)
        if (left.for_tls)
            write_tls(*copy);
    if (!arena_held(&set->arena, set->plan->path, error))
        return false;
    list_each (copy, set->copies)
        if (left.for_resolvers)
            write_resolved(*copy);
    return true;
}

static bool finish_copy(struct eltool_copy *copy, struct eltool_error *error)
{
    free(copy->locations);
    copy->locations = NULL;
    return protect_copy(copy, error) && register_copy(copy, error);
}

bool load_set(struct set *set, struct eltool_error *error)
{
    if (!open_shared_libraries(set, error))
        return false;
    list_each (copy, set->copies)
        if (!map_copy(*copy, error))
            return false;
    if (!bind_copies(set, error) || !relocate_copies(set, error))
        return false;
    list_each (copy, set->copies)
        if (!finish_copy(*copy, error))
            return false;
    return true;
}

void make_global(struct eltool_copy *copy)
{
    struct group *group = copy->set->group;
    list_each (global, group->global)
        if (*global == copy)
            return;
    list_add(&group->arena, &group->global, copy);
}

static void add_override(struct group *group, const struct eltool_override *override)
{
    void **address = arena_new(&group->arena, void *, 1);
    if (!address)
        return;
    *address = override->address;
    map_add(&group->arena, &group->overrides, arena_text(&group->arena, override->name), address);
}

static struct group *new_group(struct eltool_plan *plan, const struct eltool_copy_options *options)
{
    struct group *group = arena_bootstrap(sizeof *group);
    if (!group)
        return NULL;
    plan->holds++;
    group->plan = plan;
    group->interposer_for = interposer_for;
    TAILQ_INIT(&group->sets);
    list_reserve(&group->arena, &group->global, 1);
    list_reserve(&group->arena, &group->ahead, options->ahead_count);
    for (size_t i = 0; i < options->ahead_count && !group->arena.exhausted; i++) {
        hold_copy(options->ahead[i]);
        become_user(options->ahead[i]);
        list_add(&group->arena, &group->ahead, options->ahead[i]);
    }
    for (size_t i = 0; i < options->override_count; i++)
        add_override(group, &options->overrides[i]);
    return group;
}

/* The first set keeps its first reference, so it ends only with the group. */
struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *given,
                              volatile struct progress *progress, struct eltool_error *error)
{
    struct eltool_copy_options options;
    if (!read_options(&options, sizeof options, given, error))
        return NULL;
    struct group *group = new_group(plan, &options);
    if (!group) {
        set_system_error(error, plan->path, ENOMEM);
        return NULL;
    }
    group->progress = progress;
    struct set *set = arena_held(&group->arena, plan->path, error)
                          ? begin_set(group, plan, RTLD_NOW, error)
                          : NULL;
    if (!set || !load_set(set, error)) {
        group->progress = NULL;
        discard_group(group);
        return NULL;
    }
    struct eltool_copy *copy = root_copy(set);
    hold_copy(copy);
    become_user(copy);
    make_global(copy);
    construct_set(set);
    return copy;
}

struct eltool_copy *eltool_copy_load(struct eltool_plan *plan,
                                     const struct eltool_copy_options *options,
                                     struct eltool_error *error)
{
    return load_copy(plan, options, NULL, error);
}

uintptr_t eltool_copy_bias(const struct eltool_copy *copy)
{
    return copy->bias;
}
