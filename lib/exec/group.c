#include "exec/group.h"

#include <dlfcn.h>
#include <errno.h>

#include "exec/lifetime.h"
#include "exec/set.h"
#include "exec/stand_ins.h"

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
    group->stand_in_for = stand_in_for;
    group->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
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
    struct eltool_copy *copy = top_of(set);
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
