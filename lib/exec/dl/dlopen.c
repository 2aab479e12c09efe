/* dlopen and dlclose for a copy. A library that stays shared gets the system's own handle. */
#include <dlfcn.h>
#include <unistd.h>

#include "exec/copy/copy.h"
#include "exec/copy/loader_lock.h"
#include "exec/copy/plan.h"
#include "exec/copy/scope.h"
#include "exec/dl/dl.h"
#include "process/search.h"

struct request {
    struct arena arena;
    struct eltool_copy *caller;
    struct group *group;
    const char *name;
    const char *path; /* NULL if the search has found nothing */
    struct eltool_plan *plan;
    int flags;

    /* The answer is a copy, a failure, or else that the system's loader is to be asked. */
    struct eltool_copy *copy;
    struct eltool_error error;
    struct set *dependencies; /* opened ahead of the system's loader */
};

static const char *absolute(struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    return !path || *path == '/' || !getcwd(folder, sizeof folder)
               ? path
               : arena_join(arena, folder, "/", path);
}

/* A path is expanded here even if it leads nowhere, for the system's $ORIGIN would differ. */
static const char *search_for(struct request *request)
{
    struct eltool_process *process = request->caller->set->plan->process;
    struct module *caller = request->caller->module;
    if (strchr(request->name, '/') && !strchr(request->name, '$'))
        return request->name;
    take_lock(LOCK_PLANS);
    /* The limits on a search are meant for one answer, not for the life of a process. */
    process->probes = process->root_steps = 0;
    const char *path = process->rules->expand_name(process, caller, request->name);
    if (path && !strchr(path, '/'))
        path = find_for_dlopen(process, caller, request->name).path;
    path = arena_text(&request->arena, path);
    drop_lock(LOCK_PLANS);
    return path;
}

/* The loader matches names before it looks at files. With a token, a name depends on who asks. */
static void remember_name(struct eltool_copy *copy, const char *name)
{
    struct arena *arena = &copy->set->arena;
    if (!strchr(name, '$') && !copy_has_name(copy, name))
        list_add(arena, &copy->names, arena_text(arena, name));
}

/* A copy ahead is in another group, which the caller's group holds already. */
static void open_copy(struct request *request, struct eltool_copy *copy)
{
    request->copy = copy;
    if (copy->set->group != request->group)
        return;
    copy->opens++;
    remember_name(copy, request->name);
    copy->set->references++;
    if (request->flags & RTLD_GLOBAL)
        make_global(copy);
    if (request->flags & RTLD_NODELETE)
        make_nodelete(copy->set);
}

static void load_copies(struct request *request, struct set *set)
{
    if (request->flags & RTLD_NOLOAD) {
        (void)fail(&request->error, ELTOOL_NOT_FOUND, request->path, "is not loaded");
        discard_set(set);
    } else if (load_set(set, &request->error)) {
        open_copy(request, root_copy(set));
        construct_set(set);
        release_set(set);
    } else {
        discard_set(set);
    }
}

/* The system's loader knows neither the plan's library path nor the first copy's DT_RPATH. */
static void prepare_sharing(struct request *request, struct set *set)
{
    struct eltool_error left_to_dlopen;
    request->dependencies = set;
    const struct eltool_target *target = set->plan->target;
    if ((target->library_path || target->inherited_rpath) && !(request->flags & RTLD_NOLOAD))
        open_shared_libraries(set, &left_to_dlopen);
}

/* A file that the model cannot read is left to the system's loader, which gives its own reason. */
static void open_in_group(void *data)
{
    struct request *request = data;
    struct group *group = request->group;
    struct eltool_error unread;
    library_list visible = all_visible(&request->arena, group);
    struct eltool_copy *copy = copy_named(visible, request->name);
    request->path = copy ? NULL : absolute(&request->arena, search_for(request));
    struct eltool_plan *plan = request->plan =
        request->path ? cached_plan(group->plan, request->path, &unread) : NULL;
    if (plan)
        copy = copy_of_file(visible, object_of(plan)->file.status.id);
    if (copy)
        open_copy(request, copy);
    if (!arena_held(&request->arena, request->name, &request->error) || copy || !plan)
        return;
    struct set *set = begin_set(group, plan, request->flags, &request->error);
    if (set && set->copies.count)
        load_copies(request, set);
    else if (set)
        prepare_sharing(request, set);
}

/* A library that the process has under that name comes first. */
static void *open_shared(struct request *request)
{
    bool is_searched = request->path && !strchr(request->name, '/');
    void *handle = is_searched ? dlopen(request->name, request->flags | RTLD_NOLOAD) : NULL;
    if (!handle)
        handle =
            dlopen(request->path && (is_searched || strchr(request->name, '$')) ? request->path
                                                                                : request->name,
                   request->flags);
    const char *cause = handle ? NULL : arena_text(&request->arena, dlerror());
    if (request->dependencies)
        release_set(request->dependencies);
    if (cause)
        set_dlerror(NULL, cause);
    return handle;
}

void *dlopen_in_group(struct eltool_copy *caller, const char *name, int flags)
{
    struct request request = {
        .caller = caller, .group = caller->set->group, .name = name, .flags = flags};
    void *handle = NULL;
    clear_dlerror();
    if (!name || !*name || !(flags & RTLD_BINDING_MASK))
        return dlopen(name, flags);
    with_loader_lock(open_in_group, &request);
    if (request.copy)
        handle = &request.copy->link_map;
    else if (!request.error.status)
        handle = open_shared(&request);
    else if (request.error.status != ELTOOL_NOT_FOUND)
        set_dlerror(request.error.path, request.error.message);
    if (handle)
        clear_dlerror();
    else if (request.plan && !(flags & RTLD_NOLOAD))
        forget_plan(request.group->plan, request.plan);
    eltool_plan_close(request.plan);
    arena_release(&request.arena);
    return handle;
}

static void close_copy(void *data)
{
    struct eltool_copy *copy = data;
    if (copy->opens) {
        copy->opens--;
        release_set(copy->set);
    }
}

int dlclose_in_group(void *handle)
{
    struct eltool_copy *copy = copy_with_handle(handle);
    clear_dlerror();
    if (!copy)
        return dlclose(handle);
    with_loader_lock(close_copy, copy);
    return 0;
}
