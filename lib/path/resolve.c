#include "path/resolve.h"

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
    struct trace *trace; /* may be NULL */
    char *done;
    size_t length;
    char buffer[2 * PATH_MAX];
    char *pending; /* kept at the buffer's end, so that a link's text can go before it */
    const char *typed_from;
    int links;
    bool typed, opens_packages;
    bool confined; /* this machine would have gone another way */
};

/* The package that the resolution is in, unless that package is the root or holds the root. */
static struct mount *current_mount(const struct resolution *state)
{
    struct mount *mount = state->found->mount;
    bool is_hidden =
        mount && mount->length <= state->root->length && is_inside(state->root, state->done);
    return is_hidden ? NULL : mount;
}

static struct file file_in(const struct fs *fs, const char *path, size_t top_length)
{
    const char *rest = path + top_length;
    return (struct file){.path = *path ? path : "/", .fs = fs, .fs_path = *rest ? rest + 1 : "."};
}

/* Which file system holds what is done so far. That has no links before its last name. */
static struct file locate(const struct resolution *state)
{
    const struct root *root = state->root;
    const struct mount *mount = current_mount(state);
    const char *path = *state->done ? state->done : "/";
    if (mount)
        return file_in(mount->with_dependencies ? mount->with_dependencies : package_at(mount)->fs,
                       state->done, mount->length);
    if (root->length ? is_inside(root, state->done) : root->fs != NULL)
        return file_in(root->fs, state->done, root->length);
    return (struct file){.path = path, .fs = machine_fs, .fs_path = path};
}

static int look_up(struct file *file)
{
    return file->fs->look_up(file->fs, file->fs_path, &file->status);
}

static void cut(struct resolution *state, size_t length)
{
    state->length = length;
    state->done[length] = '\0';
    while (state->found->mount && state->found->mount->length > length)
        state->found->mount = state->found->mount->outer;
}

static void drop_last(struct resolution *state)
{
    const char *slash = strrchr(state->done, '/');
    cut(state, slash ? (size_t)(slash - state->done) : 0);
}

static void restart_at_root(struct resolution *state)
{
    state->length = strlcpy(state->done, state->root->path, PATH_MAX);
    state->found->mount = NULL;
    state->confined |= state->root->length;
}

/* For the loader, what is in an installed package lies in the target. */
static int enter(struct resolution *state, struct mount *mount)
{
    state->found->mount = mount;
    if (!package_at(mount))
        return BAD_PACKAGE;
    if (mount->is_installed && !state->typed) {
        restart_at_root(state);
        state->confined = true;
    }
    return 0;
}

static struct mount *mount_here(const struct resolution *state)
{
    const struct mounts *mounts = state->root->mounts;
    return mounts && mounts->all.count ? map_get(&mounts->by_path, state->done) : NULL;
}

/* Gives `failure` if what is done so far is no package, or has been entered. */
static int open_package(struct resolution *state, int failure)
{
    struct mount *mount = mount_here(state);
    if (!state->opens_packages || (mount && mount == state->found->mount) ||
        same_text(state->done, state->root->path))
        return failure;
    struct file file = locate(state);
    if (!mount && (look_up(&file) != 0 || !is_package(&file)))
        return failure;
    if (!mount && state->found->mount && state->found->mount->depth == MOST_NESTED_PACKAGES)
        return TOO_DEEP_IN_PACKAGES;
    if (!mount)
        mount = add_mount(state->root->mounts, &file, state->found->mount);
    return mount ? enter(state, mount) : ENOMEM;
}

static int prepend(struct resolution *state, const char *text)
{
    size_t length = strlen(text);
    if (length > (size_t)(state->pending - state->buffer))
        return ENAMETOOLONG;
    state->pending = memcpy(state->pending - length, text, length);
    return 0;
}

static int insert_untyped(struct resolution *state, const char *text)
{
    state->typed_from = MAX(state->typed_from, state->pending);
    return prepend(state, text);
}

static int require_folder(const struct resolution *state)
{
    struct file file = locate(state);
    return look_up(&file) == 0 && !S_ISDIR(file.status.mode) ? ENOTDIR : 0;
}

static void note_waypoint(const struct resolution *state, const char *link)
{
    struct trace *trace = state->trace;
    if (trace)
        list_add(trace->arena, &trace->waypoints,
                 (struct waypoint){arena_text(trace->arena, state->done),
                                   arena_text(trace->arena, link)});
}

static int go_up(struct resolution *state, bool typed)
{
    const struct mount *mount = current_mount(state);
    const char *inside = mount && !typed ? state->done + mount->length : "/";
    bool is_in_wheel = mount && mount->public.kind == ELTOOL_PACKAGE_WHEEL;
    state->confined |= is_in_wheel && same_text(inside, "");
    if (!*inside)
        return is_in_wheel ? insert_untyped(state, "/" ABOVE_WHEEL) : ENOENT;
    if (is_in_wheel && same_text(inside, "/" WHEEL_PREFIX))
        return ENOENT;
    if (!typed)
        note_waypoint(state, NULL);
    if (typed || !same_text(state->done, state->root->path))
        drop_last(state);
    else
        state->confined |= state->root->length;
    /* A file outside the root that climbs to the top means the target's. */
    if (!state->length && !state->typed)
        restart_at_root(state);
    return 0;
}

static int follow(struct resolution *state, const char *text, bool within_root)
{
    if (++state->links > MOST_LINKS)
        return ELOOP;
    note_waypoint(state, text);
    drop_last(state);
    if (*text == '/' && current_mount(state))
        cut(state, current_mount(state)->length);
    else if (*text == '/' && within_root)
        restart_at_root(state);
    else if (*text == '/')
        cut(state, 0);
    return insert_untyped(state, text);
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

    struct mount *mount = *state->pending ? mount_here(state) : NULL;
    if (mount)
        return enter(state, mount);
    struct file file = locate(state);
    int failure = file.fs->read_link(file.fs, file.fs_path, text);
    if (!failure)
        return follow(state, text, !state->typed || is_inside(state->root, state->done));
    if (failure == EXDEV && leads_into_root(state->root, file, text))
        return follow(state, text, true);
    return failure == EINVAL || failure == EXDEV ? 0 : failure;
}

/* A package is opened only when a name is not there without it. */
static int go_down_or_in(struct resolution *state, const char *name, size_t length)
{
    size_t parent_length = state->length;
    int failure = go_down(state, name, length);
    if ((failure != ENOTDIR && failure != ENOENT) || !state->opens_packages)
        return failure;
    cut(state, parent_length);
    failure = open_package(state, 0);
    return failure ? failure : go_down(state, name, length);
}

static int take_step(struct resolution *state)
{
    const char *name = state->pending + strspn(state->pending, "/");
    size_t length = strcspn(name, "/");
    state->pending += (size_t)(name - state->pending) + length;
    bool stays = length == 0 || (length == 1 && name[0] == '.');
    if (stays)
        return *state->pending ? 0 : open_package(state, require_folder(state));
    state->found->steps++;
    if (length != 2 || name[0] != '.' || name[1] != '.')
        return go_down_or_in(state, name, length);
    int failure = require_folder(state);
    return failure ? failure : go_up(state, name >= state->typed_from);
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

int trace_path(const struct root *root, const char *path, enum manner manner, struct trace *trace,
               struct found *found)
{
    struct resolution state = {.root = root,
                               .found = found,
                               .trace = trace,
                               .done = found->buffer,
                               .typed = manner & TYPED,
                               .opens_packages = manner & OPENS_PACKAGES && root->mounts};
    found->steps = 0;
    found->mount = NULL;
    int failure = strnlen(path, PATH_MAX) < PATH_MAX ? start(&state, path) : ENAMETOOLONG;
    while (!failure && *state.pending)
        failure = take_step(&state);
    bool is_new = failure == ENOENT && manner & MAY_BE_NEW && *path &&
                  !state.pending[strspn(state.pending, "/")];
    if (failure && !is_new)
        return failure;
    found->file = locate(&state);
    found->mount = current_mount(&state);
    /* Users know a library by its link, so the spelling is kept where it leads to the same file. */
    if (manner & KEEPS_SPELLING && !state.confined)
        found->file.path = path;
    return is_new ? 0 : look_up(&found->file);
}

int resolve_path(const struct root *root, const char *path, enum manner manner, struct found *found)
{
    return trace_path(root, path, manner, NULL, found);
}
