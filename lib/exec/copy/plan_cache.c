/* The plans of the other libraries in the groups that start with one plan, which keeps them. */
#include "exec/copy/plan.h"
#include "process/search.h"
#include "system/folders.h"

/* A program that compiles its plugins as it runs may open any number of plugins, each only once. */
enum {
    MOST_UNUSED_PLANS = 64
};

/* The first copy is to its group what a program is to a process. */
static struct search_paths inherited_paths(struct arena *arena, struct eltool_plan *first)
{
    folder_list rpath = with_paths(first->process, first->process->file)->rpath;
    struct search_paths paths = {.library_path = first->target->library_path};
    list_each (folder, rpath)
        paths.inherited_rpath = paths.inherited_rpath
                                    ? arena_join(arena, paths.inherited_rpath, ":", (*folder)->path)
                                    : (*folder)->path;
    return paths;
}

static void remove_plan(struct eltool_plan *first, struct eltool_plan *plan)
{
    size_t kept = 0;
    list_each (other, first->cache)
        if (*other != plan)
            first->cache.items[kept++] = *other;
    if (kept < first->cache.count)
        eltool_plan_close(plan);
    first->cache.count = kept;
}

static void remove_old_plans(struct eltool_plan *first)
{
    size_t unused = 0;
    for (size_t i = first->cache.count; i--;)
        if (first->cache.items[i]->holds == 1 && ++unused >= MOST_UNUSED_PLANS)
            remove_plan(first, first->cache.items[i]);
}

static struct eltool_plan *add_plan(struct eltool_plan *first, const char *path,
                                    struct eltool_error *error)
{
    struct arena scratch = {0};
    struct search_paths paths = inherited_paths(&scratch, first);
    struct eltool_plan *plan =
        arena_held(&scratch, path, error) ? read_plan(path, paths, error) : NULL;
    arena_release(&scratch);
    if (!plan)
        return NULL;
    remove_old_plans(first);
    list_add(&first->arena, &first->cache, plan);
    if (arena_held(&first->arena, path, error))
        return plan;
    remove_plan(first, plan);
    return NULL;
}

/* A plugin may have been built anew since it was last opened. */
static bool is_plan_of(const struct eltool_plan *plan, const struct file *file)
{
    const struct file_status *then = &object_of(plan)->file.status, *now = &file->status;
    return same_text(plan->path, file->path) && same_file(then->id, now->id) &&
           then->size == now->size && then->modified == now->modified;
}

static struct eltool_plan *find_or_add(struct eltool_plan *first, const struct file *file,
                                       struct eltool_error *error)
{
    list_each (other, first->cache)
        if (is_plan_of(*other, file))
            return *other;
    return add_plan(first, file->path, error);
}

struct eltool_plan *cached_plan(struct eltool_plan *first, const char *path,
                                struct eltool_error *error)
{
    struct found found;
    int failure = root_find_typed(&no_root, path, &found);
    if (failure) {
        set_system_error(error, path, failure);
        return NULL;
    }
    take_lock(LOCK_PLANS);
    struct eltool_plan *plan = find_or_add(first, &found.file, error);
    if (plan)
        plan->holds++;
    drop_lock(LOCK_PLANS);
    return plan;
}

void forget_plan(struct eltool_plan *first, struct eltool_plan *plan)
{
    take_lock(LOCK_PLANS);
    remove_plan(first, plan);
    drop_lock(LOCK_PLANS);
}
