#include "fs/root.h"

#include <bsd/string.h>
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "fs/folder.h"

/* The kernel's own limit. */
enum {
    MOST_LINKS = 40
};

/* A path is resolved by moving its components, one at a time, from `pending` to `done`. */
struct resolution {
    const struct root *root;
    struct found *found;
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
    return root->length && starts_with(path, root->path) &&
           (path[root->length] == '/' || !path[root->length]);
}

const char *root_strip(const struct root *root, const char *path)
{
    if (!is_inside(root, path))
        return path;
    return path[root->length] ? path + root->length : "/";
}

const char *root_join(const struct root *root, struct arena *arena, const char *path)
{
    char folder[PATH_MAX];
    if (!root->length)
        return path;
    if (*path == '/')
        return arena_join(arena, root->path, "", path);
    bool working_inside = getcwd(folder, sizeof folder) && is_inside(root, folder);
    return arena_join(arena, working_inside ? folder : root->path, "/", path);
}

/* Which file system holds a path that has no links before its last name. */
static struct file locate(const struct root *root, const char *path)
{
    if (!*path)
        return (struct file){.path = "/", .fs = machine_fs, .fs_path = "/"};
    if (!is_inside(root, path))
        return (struct file){.path = path, .fs = machine_fs, .fs_path = path};
    const char *rest = path + root->length;
    return (struct file){.path = path, .fs = root->fs, .fs_path = *rest ? rest + 1 : "."};
}

static int look_up(struct file *file)
{
    return file->fs->look_up(file->fs, file->fs_path, &file->status);
}

static void cut(struct resolution *state, size_t length)
{
    state->length = length;
    state->done[length] = '\0';
}

static void drop_last(struct resolution *state)
{
    const char *slash = strrchr(state->done, '/');
    cut(state, slash ? (size_t)(slash - state->done) : 0);
}

static void restart_at_root(struct resolution *state)
{
    state->length = strlcpy(state->done, state->root->path, PATH_MAX);
    state->confined = true;
}

static int prepend(struct resolution *state, const char *text)
{
    size_t length = strlen(text);
    if (length > (size_t)(state->pending - state->buffer))
        return ENAMETOOLONG;
    state->pending = memcpy(state->pending - length, text, length);
    return 0;
}

static int require_folder(const struct resolution *state)
{
    struct file file = locate(state->root, state->done);
    return look_up(&file) == 0 && !S_ISDIR(file.status.mode) ? ENOTDIR : 0;
}

static void go_up(struct resolution *state, bool typed)
{
    if (typed || !same_text(state->done, state->root->path))
        drop_last(state);
    else
        state->confined = true;
    /* A file outside the root that climbs to the top means the target's. */
    if (!state->length && !state->typed)
        restart_at_root(state);
}

static int follow(struct resolution *state, const char *text, bool within_root)
{
    if (++state->links > MOST_LINKS)
        return ELOOP;
    drop_last(state);
    if (*text == '/' && within_root)
        restart_at_root(state);
    else if (*text == '/')
        cut(state, 0);
    state->typed_from = MAX(state->typed_from, state->pending);
    return prepend(state, text);
}

/* As /proc/PID/exe does, where the root is /proc/PID/root. */
static bool leads_into_root(const struct root *root, struct file link, const char *text)
{
    struct file named = {.fs = root->fs, .fs_path = text[1] ? text + 1 : "."};
    return root->length && look_up(&link) == 0 && look_up(&named) == 0 &&
           same_file(link.status.id, named.status.id);
}

static int go_down(struct resolution *state, const char *name, size_t length)
{
    char text[PATH_MAX];
    if (state->length + length + 2 > PATH_MAX)
        return ENAMETOOLONG;
    state->done[state->length] = '/';
    memcpy(state->done + state->length + 1, name, length);
    cut(state, state->length + 1 + length);

    struct file file = locate(state->root, state->done);
    int failure = file.fs->read_link(file.fs, file.fs_path, text);
    if (!failure)
        return follow(state, text, !state->typed || is_inside(state->root, state->done));
    if (failure == EXDEV && leads_into_root(state->root, file, text))
        return follow(state, text, true);
    return failure == EINVAL || failure == EXDEV ? 0 : failure;
}

static int take_step(struct resolution *state)
{
    const char *name = state->pending + strspn(state->pending, "/");
    size_t length = strcspn(name, "/");
    state->pending += (size_t)(name - state->pending) + length;
    bool stays = length == 0 || (length == 1 && name[0] == '.');
    if (stays)
        return *state->pending ? 0 : require_folder(state);
    state->found->steps++;
    if (length != 2 || name[0] != '.' || name[1] != '.')
        return go_down(state, name, length);
    int failure = require_folder(state);
    go_up(state, name >= state->typed_from);
    return failure;
}

static int start(struct resolution *state, const char *path)
{
    state->pending = state->buffer + sizeof state->buffer - 1;
    *state->pending = '\0';
    state->typed_from = state->typed ? state->buffer : state->pending;
    if (*path == '/') {
        const char *known = is_inside(state->root, path) ? state->root->path : "";
        state->length = strlcpy(state->done, known, PATH_MAX);
        return prepend(state, path + state->length);
    }
    if (!*path)
        return ENOENT;
    if (!getcwd(state->done, PATH_MAX))
        return errno;
    cut(state, same_text(state->done, "/") ? 0 : strlen(state->done));
    return prepend(state, path);
}

static int resolve(const struct root *root, const char *path, bool typed, struct found *found)
{
    struct resolution state = {.root = root, .found = found, .done = found->buffer, .typed = typed};
    found->steps = 0;
    int failure = strnlen(path, PATH_MAX) < PATH_MAX ? start(&state, path) : ENAMETOOLONG;
    while (!failure && *state.pending)
        failure = take_step(&state);
    if (failure)
        return failure;
    found->file = locate(root, state.done);
    /* Users know a library by its link, so the spelling is kept where it leads to the same file. */
    if (!typed && !state.confined)
        found->file.path = path;
    return look_up(&found->file);
}

/* Without a root the kernel follows the links, in one call. */
static int find_on_machine(const char *path, struct found *found)
{
    found->steps = 0;
    found->file = (struct file){.path = path, .fs = machine_fs, .fs_path = path};
    return look_up(&found->file);
}

int root_find(const struct root *root, const char *path, struct found *found)
{
    return root->length ? resolve(root, path, false, found) : find_on_machine(path, found);
}

int root_find_typed(const struct root *root, const char *path, struct found *found)
{
    return root->length ? resolve(root, path, true, found) : find_on_machine(path, found);
}

int root_find_real(const struct root *root, const char *path, struct found *found)
{
    return resolve(root, path, true, found);
}

text_list root_names(const struct root *root, struct arena *arena, const char *folder,
                     const char *glob)
{
    struct found found;
    if (root_find(root, *folder ? folder : ".", &found))
        return (text_list){0};
    return file_names(&found.file, arena, glob);
}

bool root_open(struct root *root, struct arena *arena, const char *folder,
               struct eltool_error *error)
{
    struct found found;
    *root = no_root;
    if (!folder)
        return true;
    int failure = root_find_real(root, folder, &found);
    if (failure)
        return fail_system(error, folder, failure);
    if (!S_ISDIR(found.file.status.mode))
        return fail(error, ELTOOL_INVALID, folder,
                    "a root must be a folder; unpack the image first");
    if (same_text(found.file.path, "/"))
        return true;
    failure = open_folder_fs(arena, found.file.path, &root->fs);
    if (failure)
        return fail_system(error, folder, failure);
    root->path = arena_text(arena, found.file.path);
    root->length = strlen(root->path);
    return arena_held(arena, folder, error);
}

void root_close(const struct root *root)
{
    if (root->fs)
        root->fs->close(root->fs);
}
