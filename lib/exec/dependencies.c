#include "exec/dependencies.h"

#include <dlfcn.h>

#include "exec/plan.h"
#include "exec/stub.h"
#include "exec/together.h"

struct opening {
    struct set *set;
    bool *seen; /* by index in the process */
    struct eltool_error *error;
};

static bool has_no_problem(struct opening *opening, const struct module *module)
{
    struct eltool_plan *plan = opening->set->plan;
    list_each (problem, plan->process->problems)
        if (problem->fatal && (problem->library ? problem->library : problem->object) == module)
            return refuse_for_problem(plan, problem, opening->error);
    return true;
}

static bool add_dependency(struct opening *opening, const struct module *module);

static bool add_needs(struct opening *opening, const struct module *user)
{
    for (const struct eltool_need *need = user->public.needs; need; need = need->next)
        if (need->kind != ELTOOL_NEED_PRELOAD && !add_dependency(opening, module_of(need->object)))
            return false;
    return true;
}

static bool add_dependency(struct opening *opening, const struct module *module)
{
    struct set *set = opening->set;
    struct part *part = part_of(set, module);
    if (opening->seen[module->public.index] || (part->library.copy && !part->is_new_copy))
        return true;
    opening->seen[module->public.index] = true;
    if (!part->is_new_copy)
        part->library.handle = dlopen(module->public.name, RTLD_LAZY | RTLD_NOLOAD);
    if (!part->library.handle && (!has_no_problem(opening, module) || !add_needs(opening, module)))
        return false;
    if (part->library.handle || (module->object && !part->is_new_copy))
        list_add(&set->arena, &set->shared, module);
    return true;
}

static bool open_one_by_one(struct set *set)
{
    list_each (module, set->shared) {
        void **handle = &part_of(set, *module)->library.handle;
        if (*handle)
            continue;
        note_progress(set, ELTOOL_STAGE_CONSTRUCTOR, *module, 0);
        if (!(*handle = dlopen(path_for_dlopen(&set->arena, &(*module)->public),
                               set->flags & RTLD_BINDING_MASK)))
            return false;
    }
    return true;
}

static bool open_found(struct set *set, struct eltool_error *error)
{
    const char *first = open_one_by_one(set) ? NULL : arena_text(&set->arena, dlerror());
    bool opened = !first || open_together(set, open_one_by_one);
    const char *second = opened ? NULL : dlerror();
    note_progress(set, ELTOOL_STAGE_LOAD, set->plan->process->file, 0);
    return opened || refuse(error, set->plan->path, "needs what dlopen refuses: %s",
                            second && !is_about_stub(second) ? second : first);
}

/* All are found before any is opened, so that a missing one stops the load before code runs. */
bool open_dependencies(struct set *set, struct eltool_error *error)
{
    const struct eltool_process *process = set->plan->process;
    size_t count = process->info.object_count;
    struct opening opening = {set, arena_new(&set->arena, bool, count), error};
    list_reserve(&set->arena, &set->shared, count);
    if (!arena_held(&set->arena, set->plan->path, error))
        return false;
    opening.seen[process->file->public.index] = true;
    return add_needs(&opening, process->file) && open_found(set, error);
}

void close_dependencies(struct set *set)
{
    for (size_t i = set->shared.count; i--;) {
        const struct module *module = set->shared.items[i];
        note_progress(set, ELTOOL_STAGE_DESTRUCTOR, module, 0);
        if (part_of(set, module)->library.handle)
            dlclose(part_of(set, module)->library.handle);
    }
}
