/* Under --root, some paths are the target's and some the shell's. This keeps the two apart. */
#include <stdlib.h>
#include <unistd.h>

#include "run/job.h"

static char *real_root;

static bool is_in_root(struct eltool_target *target, const char *path, size_t length)
{
    struct eltool_error error;
    struct buffer joined = {0};
    put_format(&joined, "%s/%.*s", settings.target.root, (int)length, path);
    bool is_there = eltool_target_package(target, buffer_text(&joined), &error) ||
                    error.status != ELTOOL_SYSTEM;
    buffer_release(&joined);
    return is_there;
}

static void warn_about_list(struct eltool_target *target, const char *option, const char *list,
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

struct eltool_target *open_first_target(void)
{
    struct eltool_error error;
    if (settings.dlopens.count && !settings.target.host)
        usage_error("--open and --open-global go with --host, which names who opens the library");
    settings.target.jobs = settings.jobs;
    struct eltool_target *target = open_target(&error);
    exit_unless(target, &error);
    real_root =
        settings.target.root ? eltool_target_path(target, settings.target.root, &error) : NULL;
    exit_unless(real_root || !settings.target.root, &error);
    if (real_root && strcmp(real_root, "/") != 0) {
        warn_about_list(target, "library-path", settings.target.library_path, ":;");
        warn_about_list(target, "preload", settings.target.preload, ": ");
    }
    return target;
}

static const char *after_root(const char *path)
{
    size_t length = real_root ? strlen(real_root) : 0;
    return length > 1 && !strncmp(path, real_root, length) && (!path[length] || path[length] == '/')
               ? path + length
               : NULL;
}

void warn_about_operand(struct eltool_target *target, const char *path)
{
    struct eltool_error error;
    if (!real_root || !strcmp(real_root, "/") || *path != '/' || access(path, F_OK) != 0)
        return;
    char *real = eltool_target_path(target, path, &error);
    if (real && !after_root(real) && is_in_root(target, path, strlen(path)))
        complain(path, "warning: is this machine's file; the one in the root is %s%s",
                 settings.target.root, path);
    free(real);
}

const char *path_for_option(struct eltool_target *target, const char *path)
{
    static struct strings kept;
    struct eltool_error error;
    if (!real_root || !path || !strcmp(path, "-"))
        return path;
    char *real = eltool_target_path(target, path, &error);
    exit_unless(real, &error);
    strings_add(&kept, real);
    return after_root(real) ? real : path;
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
