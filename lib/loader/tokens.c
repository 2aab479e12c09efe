/* $ORIGIN and its kin. Each loader has its own idea of what a token is. */
#include "loader/rules.h"

/* In the target the root is "/". Text put straight after this machine's name for it would lead to
 * a folder beside the root. */
static const char *leading_origin(struct eltool_process *process, const char *origin, char next)
{
    const struct root *root = &process->target->root;
    char real[PATH_MAX];
    bool is_root = next && next != '/' && root->length && !root_resolve_typed(root, origin, real) &&
                   same_text(real, root->path);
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
    return from_origin ? expanded : root_join(root, &process->arena, expanded);
}
