/* Failures wait for the caller, who can be told of only one at a time. */
#include "artifact/artifact.h"

void add_failure(struct failures *failures, size_t order, const char *path,
                 const struct eltool_error *error)
{
    struct arena *arena = &failures->arena;
    struct failure failure = {order, arena_text(arena, path ? path : error->path),
                              keep_error(arena, error), error->system_error};
    if (path && *error->path && !same_text(path, error->path))
        failure.error.message = arena_join(arena, error->path, ": ", error->message);
    list_add(arena, &failures->all, failure);
}

bool tell_failure(struct failures *failures, struct eltool_error *error)
{
    if (!arena_held(&failures->arena, NULL, error)) {
        arena_release(&failures->arena);
        *failures = (struct failures){0};
        return false;
    }
    if (failures->told == failures->all.count)
        return true;
    const struct failure *failure = &failures->all.items[failures->told++];
    no_kept_error(&failure->error, failure->path, error);
    error->system_error = failure->system_error;
    return false;
}
