#include "bundle/paths.h"

const char *folder_of(struct arena *arena, const char *path)
{
    size_t length = (size_t)(base_name(path) - path);
    return arena_copy(arena, path, length > 1 ? length - 1 : length);
}

const char *path_in(struct arena *arena, const char *folder, const char *name)
{
    return arena_join(arena, same_text(folder, "/") ? "" : folder, "/", name);
}

const char *without_last_slashes(struct arena *arena, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return arena_copy(arena, path, length);
}

const char *rest_after(const char *path, const char *folder)
{
    return same_text(folder, "/") && !same_text(path, "/") ? path : path + strlen(folder);
}

bool lies_in(const char *path, const char *folder)
{
    if (!starts_with(path, folder))
        return false;
    const char *rest = rest_after(path, folder);
    return !*rest || *rest == '/';
}

const char *relative_path(struct arena *arena, const char *folder, const char *path)
{
    const char *up = "";
    for (; !lies_in(path, folder) && *folder; folder = folder_of(arena, folder))
        up = arena_join(arena, up, "/", "..");
    const char *way = arena_join(arena, up, "", rest_after(path, folder));
    return way + (*way == '/');
}

const char *after_origin(const char *element)
{
    const char *token = starts_with(element, "${") ? "${ORIGIN}" : "$ORIGIN";
    return lies_in(element, token) ? element + strlen(token) : NULL;
}
