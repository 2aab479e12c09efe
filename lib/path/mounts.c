#include "path/mounts.h"

struct mounts *open_mounts(const struct package_options *options)
{
    struct mounts *mounts = arena_bootstrap(sizeof *mounts);
    if (!mounts)
        return NULL;
    mounts->options = *options;
    mounts->options.platform = arena_text(&mounts->arena, options->platform);
    return mounts;
}

struct mount *add_mount(struct mounts *mounts, const struct file *file, struct mount *outer)
{
    struct arena *arena = &mounts->arena;
    struct mount *mount = arena_new(arena, struct mount, 1);
    if (!mount)
        return NULL;
    *mount = (struct mount){{.path = arena_text(arena, file->path)},
                            outer ? outer->depth + 1 : 1,
                            strlen(file->path),
                            .outer = outer};
    list_add(arena, &mounts->all, mount);
    if (arena->exhausted || !(mount->shared = share_package(file, &mounts->options)))
        return NULL;
    if (package_at(mount))
        mount->public.kind = package_at(mount)->format->kind;
    return map_add(arena, &mounts->by_path, mount->public.path, mount) ? mount : NULL;
}

void close_mounts(struct mounts *mounts)
{
    if (!mounts)
        return;
    list_each (mount, mounts->all)
        if ((*mount)->shared)
            release_package((*mount)->shared);
    arena_release(&mounts->arena);
}
