/*
 * The libraries that copies share. One that the process has already, or that a copy ahead stands
 * for, is taken by its name as the loader would. The rest are opened by the paths that the search
 * found, each after its own dependencies, so that the system's loader does not have to search.
 */
#include <dlfcn.h>

#include "exec/exec.h"

struct opening {
    struct eltool_copy *copy;
    bool *seen; /* by index in the process */
    struct eltool_error *error;
};

static bool is_ahead(const struct eltool_copy *copy, const char *name)
{
    list_each (ahead, copy->ahead) {
        const char *soname = (*ahead)->plan->process->file->object->dynamic.soname;
        if (same_text(soname ? soname : base_name((*ahead)->plan->path), name))
            return true;
    }
    return false;
}

static bool has_no_problem(struct opening *opening, const struct module *module)
{
    struct eltool_plan *plan = opening->copy->plan;
    list_each (problem, plan->process->problems)
        if (problem->fatal && (problem->library ? problem->library : problem->object) == module)
            return refuse_for_problem(plan, problem, opening->error);
    return true;
}

static bool add_needs(struct opening *opening, const struct module *user);

static bool add_dependency(struct opening *opening, const struct module *module)
{
    struct eltool_copy *copy = opening->copy;
    if (opening->seen[module->public.index])
        return true;
    opening->seen[module->public.index] = true;
    void *handle = copy->handles[module->public.index] =
        dlopen(module->public.name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle && (!has_no_problem(opening, module) || !add_needs(opening, module)))
        return false;
    if (handle || module->object)
        list_add(&copy->arena, &copy->dependencies, module);
    return true;
}

static bool add_needs(struct opening *opening, const struct module *user)
{
    const struct eltool_plan *plan = opening->copy->plan;
    const struct module *file = plan->process->file;
    for (const struct eltool_need *need = user->public.needs; need; need = need->next) {
        const struct module *module = module_of(need->object);
        if (module == file && user != file)
            return refuse(opening->error, plan->path,
                          "is needed in turn by %s, which is shared and cannot use a private copy",
                          user->public.path);
        if (need->kind != ELTOOL_NEED_PRELOAD &&
            !(user == file && is_ahead(opening->copy, need->name)) &&
            !add_dependency(opening, module))
            return false;
    }
    return true;
}

static bool open_one_by_one(struct eltool_copy *copy)
{
    list_each (module, copy->dependencies) {
        void **handle = &copy->handles[(*module)->public.index];
        if (*handle)
            continue;
        note_progress(copy, ELTOOL_STAGE_CONSTRUCTOR, *module, 0);
        if (!(*handle = dlopen(path_for_dlopen(&copy->arena, &(*module)->public), RTLD_NOW)))
            return false;
    }
    return true;
}

static bool open_found(struct eltool_copy *copy, struct eltool_error *error)
{
    const char *first = open_one_by_one(copy) ? NULL : arena_text(&copy->arena, dlerror());
    bool opened = !first || open_together(copy, open_one_by_one);
    const char *second = opened ? NULL : dlerror();
    note_progress(copy, ELTOOL_STAGE_LOAD, copy->plan->process->file, 0);
    return opened || refuse(error, copy->plan->path, "needs what dlopen refuses: %s",
                            second && !strstr(second, BUNDLE_FOLDER) ? second : first);
}

/* All are found before any is opened, so that a missing one stops the load before code runs. */
bool open_dependencies(struct eltool_copy *copy, struct eltool_error *error)
{
    const struct eltool_process *process = copy->plan->process;
    size_t count = process->info.object_count;
    struct opening opening = {copy, arena_new(&copy->arena, bool, count), error};
    copy->handles = arena_new(&copy->arena, void *, count);
    list_reserve(&copy->arena, &copy->dependencies, count);
    if (!arena_held(&copy->arena, copy->plan->path, error))
        return false;
    opening.seen[process->file->public.index] = true;
    if (!add_needs(&opening, process->file))
        return false;
    return open_found(copy, error);
}

void close_dependencies(struct eltool_copy *copy)
{
    for (size_t i = copy->dependencies.count; i--;) {
        const struct module *module = copy->dependencies.items[i];
        note_progress(copy, ELTOOL_STAGE_DESTRUCTOR, module, 0);
        if (copy->handles[module->public.index])
            dlclose(copy->handles[module->public.index]);
    }
}
