#include "base/root.h"

#include <bsd/string.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/span.h"

/* The kernel's own limit. */
enum {
    MOST_LINKS = 40
};

/* A path is resolved by moving its components, one at a time, from `pending` to `done`. */
struct walk {
    const struct root *root;
    char *done;
    size_t length;
    char buffer[2 * PATH_MAX];
    char *pending; /* kept at the buffer's end, so that a link's text can go before it */
    const char *typed_from;
    int links;
    bool typed;
    bool confined; /* this machine would have gone another way */
};

const struct root no_root = {.path = ""};

static bool is_inside(const struct root *root, const char *path)
{
    return starts_with(path, root->path) && (path[root->length] == '/' || !path[root->length]);
}

bool root_open(struct root *root, struct arena *arena, const char *folder,
               struct eltool_error *error)
{
    char real[PATH_MAX] = "/";
    struct stat status;
    if (folder && (!realpath(folder, real) || stat(real, &status) != 0))
        return fail_system(error, folder, errno);
    if (folder && !S_ISDIR(status.st_mode))
        return fail(error, ELTOOL_INVALID, folder,
                    "a root must be a folder; unpack the image first");
    root->path = real[1] ? arena_text(arena, real) : "";
    root->length = strlen(root->path);
    root->steps = arena_new(arena, uint64_t, 1);
    return arena_held(arena, folder, error);
}

const char *root_strip(const struct root *root, const char *path)
{
    if (!root->length || !is_inside(root, path))
        return path;
    return path[root->length] ? path + root->length : "/";
}

const char *root_join(const struct root *root, struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    if (!root->length)
        return path;
    if (*path == '/')
        return arena_printf(arena, "%s%s", root->path, path);
    bool working_inside = getcwd(folder, sizeof folder) && is_inside(root, folder);
    return arena_printf(arena, "%s/%s", working_inside ? folder : root->path, path);
}

static void cut(struct walk *walk, size_t length)
{
    walk->length = length;
    walk->done[length] = '\0';
}

static void drop_last(struct walk *walk)
{
    const char *slash = strrchr(walk->done, '/');
    cut(walk, slash ? (size_t)(slash - walk->done) : 0);
}

static void restart_at_root(struct walk *walk)
{
    walk->length = strlcpy(walk->done, walk->root->path, PATH_MAX);
    walk->confined = true;
}

static int prepend(struct walk *walk, const char *text, size_t length)
{
    if (length > (size_t)(walk->pending - walk->buffer))
        return ENAMETOOLONG;
    walk->pending = memcpy(walk->pending - length, text, length);
    return 0;
}

static int go_up(struct walk *walk, bool typed)
{
    struct stat status;
    if (walk->length && stat(walk->done, &status) == 0 && !S_ISDIR(status.st_mode))
        return ENOTDIR;
    if (typed || strcmp(walk->done, walk->root->path) != 0)
        drop_last(walk);
    else
        walk->confined = true;
    /* A file outside the root that climbs to the top means the target's. */
    if (!walk->length && !walk->typed)
        restart_at_root(walk);
    return 0;
}

static int go_down(struct walk *walk, const char *name, size_t length)
{
    char text[PATH_MAX];
    if (walk->length + length + 2 > PATH_MAX)
        return ENAMETOOLONG;
    walk->done[walk->length] = '/';
    memcpy(walk->done + walk->length + 1, name, length);
    cut(walk, walk->length + 1 + length);

    ssize_t size = readlink(walk->done, text, sizeof text);
    if (size <= 0)
        return errno == EINVAL ? 0 : errno;
    if (++walk->links > MOST_LINKS)
        return ELOOP;
    drop_last(walk);
    if (text[0] == '/' && (!walk->typed || is_inside(walk->root, walk->done)))
        restart_at_root(walk);
    else if (text[0] == '/')
        cut(walk, 0);
    walk->typed_from = MAX(walk->typed_from, walk->pending);
    return prepend(walk, text, (size_t)size);
}

static int take_step(struct walk *walk)
{
    const char *name = walk->pending + strspn(walk->pending, "/");
    size_t length = strcspn(name, "/");
    walk->pending += (size_t)(name - walk->pending) + length;
    if (length == 0 || (length == 1 && name[0] == '.'))
        return 0;
    ++*walk->root->steps;
    if (length == 2 && name[0] == '.' && name[1] == '.')
        return go_up(walk, name >= walk->typed_from);
    return go_down(walk, name, length);
}

static int keep(const char *path, char *resolved)
{
    return memccpy(resolved, path, '\0', PATH_MAX) ? 0 : ENAMETOOLONG;
}

static int resolve(const struct root *root, const char *path, bool typed, char *resolved)
{
    struct walk walk = {.root = root, .done = resolved, .typed = typed};
    walk.pending = walk.buffer + sizeof walk.buffer - 1;
    walk.typed_from = typed ? walk.buffer : walk.pending;
    const char *rest = path;
    if (*path == '/') {
        strlcpy(resolved, is_inside(root, path) ? root->path : "", PATH_MAX);
        rest += strlen(resolved);
    } else if (!*path || !getcwd(resolved, PATH_MAX)) {
        return *path ? errno : ENOENT;
    }
    cut(&walk, same_text(resolved, "/") ? 0 : strlen(resolved));

    int failure = prepend(&walk, rest, strlen(rest));
    while (!failure && *walk.pending)
        failure = take_step(&walk);
    if (!walk.length)
        strlcpy(resolved, "/", PATH_MAX);
    /* Users know a library by its link, so the spelling is kept where it leads to the same file. */
    return failure || typed || walk.confined ? failure : keep(path, resolved);
}

int root_resolve(const struct root *root, const char *path, char resolved[PATH_MAX])
{
    return root->length ? resolve(root, path, false, resolved) : keep(path, resolved);
}

int root_resolve_typed(const struct root *root, const char *path, char resolved[PATH_MAX])
{
    return root->length ? resolve(root, path, true, resolved) : keep(path, resolved);
}

text_list list_folder(const struct root *root, struct arena *arena, const char *path,
                      const char *pattern)
{
    text_list names = {0};
    char resolved[PATH_MAX];
    if (root_resolve(root, *path ? path : ".", resolved))
        return names;
    DIR *folder = opendir(resolved);
    if (!folder) {
        arena->exhausted |= errno == ENOMEM;
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
            list_add(arena, &names, arena_text(arena, entry->d_name));
    closedir(folder);
    sort_texts(names);
    return names;
}
