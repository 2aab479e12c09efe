/* $ORIGIN and its kin. Each loader has its own idea of what a token is. */
#include "loader/rules.h"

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
        if (token && value == owner->origin && !length)
            from_origin = true;
        else if (token && value == owner->origin)
            value = root_strip(root, value);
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
