/* The packages that the paths of one root have led into. Each stands at its own file's path. */
#ifndef PATH_MOUNTS_H
#define PATH_MOUNTS_H

#include "base/map.h"
#include "package/shared.h"

enum {
    MOST_NESTED_PACKAGES = 4
};

struct mount {
    struct eltool_package public;
    unsigned depth;      /* 1 unless the package lies in another */
    size_t length;       /* of its path */
    struct mount *outer; /* the enclosing package, if any */
    struct shared_package *shared;
    bool is_installed;                  /* as an overlay */
    const struct fs *with_dependencies; /* that are unpacked into the same folder; or NULL */
};

struct mounts {
    struct arena arena;
    struct package_options options;
    struct map by_path;
    LIST(struct mount *) all;
};

/* Both give NULL if memory has run out. */
struct mounts *open_mounts(const struct package_options *options);
struct mount *add_mount(struct mounts *mounts, const struct file *file, struct mount *outer);
void close_mounts(struct mounts *mounts);

static inline struct package *package_at(const struct mount *mount)
{
    return mount->shared->package;
}

#endif
