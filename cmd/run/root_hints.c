/* Under --root, some paths are the target's and some the shell's. These catch a mix-up. */
#include <stdlib.h>

#include "run/job.h"

static char *real_root;

static bool is_in_root(struct eltool_target *target, const char *path, size_t length)
{
    struct eltool_error error;
    struct buffer joined = {0};
    put_format(&joined, "%s/%.*s", settings.target.root, (int)length, path);
    char *found = eltool_target_path(target, buffer_text(&joined), &error);
    buffer_release(&joined);
    free(found);
    return found;
}

static void doubt_list(struct eltool_target *target, const char *option, const char *list,
                       const char *separators)
{
    for (size_t length; list && *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, separators);
        if (*list == '/' && !memchr(list, '$', length) && !is_in_root(target, list, length))
            complain(NULL,
                     "--%s names %.*s, which the root does not have; under --root that is a path "
                     "of the target",
                     option, (int)length, list);
    }
}

void doubt_root_options(struct eltool_target *target)
{
    struct eltool_error error;
    free(real_root);
    real_root =
        settings.target.root ? eltool_target_path(target, settings.target.root, &error) : NULL;
    if (!real_root || !strcmp(real_root, "/"))
        return;
    doubt_list(target, "library-path", settings.target.library_path, ":;");
    doubt_list(target, "preload", settings.target.preload, ": ");
}

static const char *after_root(const char *path)
{
    size_t length = real_root ? strlen(real_root) : 0;
    return length > 1 && !strncmp(path, real_root, length) && (!path[length] || path[length] == '/')
               ? path + length
               : NULL;
}

void doubt_operand(struct eltool_target *target, const char *path)
{
    struct eltool_error error;
    if (!real_root || !strcmp(real_root, "/") || *path != '/')
        return;
    char *real = eltool_target_path(target, path, &error);
    if (real && !after_root(real) && is_in_root(target, path, strlen(path)))
        complain(path, "warning: is this machine's file; the one in the root is %s%s",
                 settings.target.root, path);
    free(real);
}

void put_short_path(struct buffer *out, const char *path)
{
    const char *root = settings.target.root, *rest = root && *root != '/' ? after_root(path) : NULL;
    if (!rest) {
        put_name(out, path);
        return;
    }
    put_name(out, root);
    put_name(out, rest + (*rest && root[strlen(root) - 1] == '/'));
}
