/*
 * The libraries that a set shares with the process. A library that the process has already is taken
 * by its name, as the loader would. The rest are opened by the paths that the search found, each
 * after its own dependencies, so that the system's loader does not have to search.
 */
#include <dlfcn.h>

#include "exec/copy/copy.h"
#include "exec/copy/memfd_library.h"
#include "exec/copy/plan.h"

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

/* Without a slash, dlopen would search. */
static const char *path_for_dlopen(struct arena *arena, const struct eltool_object *library)
{
    return strchr(library->path, '/') ? library->path : arena_printf(arena, "./%s", library->path);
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

static bool is_shared(const struct set *set, const struct eltool_object *library)
{
    list_each (module, set->shared)
        if (*module == module_of(library))
            return true;
    return false;
}

/* A library without its SONAME is asked for by name in its folder, and then keeps that name. */
static void add_libraries(struct memfd_contents *contents, const struct set *set)
{
    const char *folders = NULL;
    for (const struct eltool_object *library = set->plan->process->info.objects; library;
         library = library->next) {
        if (!is_shared(set, library))
            continue;
        const char *path = library->path ? path_for_dlopen(&contents->arena, library) : NULL;
        bool is_bare = !strchr(library->name, '/');
        bool nameless = path && is_bare &&
                        !same_text(module_of(library)->object->dynamic.soname, library->name);
        bool by_name =
            !path || nameless || (is_bare && part_of(set, module_of(library))->library.handle);
        add_dynamic_string(contents, DT_NEEDED, by_name ? library->name : path);
        if (nameless)
            folders = arena_printf(&contents->arena, "%s%s%.*s", folders ? folders : "",
                                   folders ? ":" : "", (int)(base_name(path) - path), path);
    }
    if (folders)
        add_dynamic_string(contents, DT_RPATH, folders);
}

/*
 * One dlopen of a memfd library that needs all the others. This is for libraries that use each
 * other's symbols without saying so, or have no SONAME by which their users would know them.
 */
static bool open_all_at_once(struct set *set)
{
    struct memfd_contents contents = {0};
    struct memfd_library user;
    add_libraries(&contents, set);
    bool done = open_memfd_library(&user, &contents) && open_one_by_one(set);
    close_memfd_library(&user);
    return done;
}

static bool open_found(struct set *set, struct eltool_error *error)
{
    const char *first = open_one_by_one(set) ? NULL : arena_text(&set->arena, dlerror());
    bool opened = !first || open_all_at_once(set);
    const char *second = opened ? NULL : dlerror();
    note_progress(set, ELTOOL_STAGE_LOAD, set->plan->process->file, 0);
    return opened || refuse(error, set->plan->path, "needs what dlopen refuses: %s",
                            second && !is_about_memfd_library(second) ? second : first);
}

/* All libraries are found before any is opened, so that no code runs if one is missing. */
bool open_shared_libraries(struct set *set, struct eltool_error *error)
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

void borrow_shared_library(struct set *set, void *handle)
{
    list_each (library, root_copy(set)->scope)
        if (library->handle == handle)
            return;
    list_each (borrowed, set->borrowed)
        if (*borrowed == handle)
            return;
    if (dlopen(link_map_of(handle)->l_name, RTLD_LAZY | RTLD_NOLOAD))
        list_add(&set->arena, &set->borrowed, handle);
}

void close_shared_libraries(struct set *set)
{
    list_each (handle, set->borrowed)
        dlclose(*handle);
    for (size_t i = set->shared.count; i--;) {
        const struct module *module = set->shared.items[i];
        note_progress(set, ELTOOL_STAGE_DESTRUCTOR, module, 0);
        if (part_of(set, module)->library.handle)
            dlclose(part_of(set, module)->library.handle);
    }
}
