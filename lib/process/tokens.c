#include "process/tokens.h"

#include <unistd.h>

#include "fs/procfs.h"

/* No link is left in a real path but those of /proc/PID, whose files are not where they say. */
static const char *behind_procfs(struct arena *arena, const char *real)
{
    if (!starts_with(real, "/proc/"))
        return real;
    size_t length = strlen("/proc/") + strcspn(real + strlen("/proc/"), "/");
    const char *folder = arena_copy(arena, real, length),
               *shown = shown_by_link(arena, folder, real + length);
    return shown && *shown == '/' ? path_from_here(arena, folder, shown) : real;
}

/*
 * The kernel tells a program its path with the links resolved. A library keeps the path that it was
 * opened by.
 */
const char *module_origin(struct eltool_process *process, struct module *module)
{
    struct found real;
    char folder[PATH_MAX];
    const char *path = module->opened_as;
    if (module->origin)
        return module->origin;
    if (module->object->kind == ELTOOL_KIND_PROGRAM &&
        !root_find_real(&process->target->root, module->public.path, &real))
        path = behind_procfs(&process->arena, real.file.path);
    else if (*path != '/' && getcwd(folder, sizeof folder))
        path = arena_join(&process->arena, same_text(folder, "/") ? "" : folder, "/", path);
    size_t length = (size_t)(base_name(path) - path);
    return module->origin = arena_copy(&process->arena, path, length > 1 ? length - 1 : length);
}

/*
 * In the target the root is "/". Text put straight after this machine's name for the root would
 * lead to a folder beside the root.
 */
static const char *leading_origin(struct eltool_process *process, const char *origin, char next)
{
    const struct root *root = &process->target->root;
    struct found real;
    bool is_root = next && next != '/' && root->length && !root_find_typed(root, origin, &real) &&
                   same_text(real.file.path, root->path);
    return is_root ? say(process, "%s/", root->path) : origin;
}

const char *expand_path(struct eltool_process *process, struct module *owner, const char *text,
                        token_reader *read_token)
{
    const struct root *root = &process->target->root;
    char path[PATH_MAX];
    size_t length = 0;
    /* A path that starts at $ORIGIN is this machine's already, and may lie outside the root. */
    bool from_origin = false;
    path[0] = '\0';
    while (*text) {
        const char *value = text;
        size_t token = *text == '$' ? read_token(process, owner, text + 1, &value) : 0;
        if (!value)
            return NULL;
        if (token && value == owner->origin) {
            from_origin |= !length;
            value =
                length ? root_strip(root, value) : leading_origin(process, value, text[1 + token]);
        }
        size_t size = token ? strlen(value) : 1;
        if (length + size >= sizeof path)
            return NULL;
        memcpy(path + length, value, size);
        length += size;
        text += 1 + token;
    }
    const char *expanded = arena_copy(&process->arena, path, length);
    if (from_origin)
        return expanded;
    bool may_have_placeholder = owner->binary && is_member_of_a_package(owner->binary->id);
    const char *installed =
        may_have_placeholder ? with_real_prefix(root, &process->arena, owner->public.path, expanded)
                             : NULL;
    return installed ? installed : root_join(root, &process->arena, expanded);
}
