#include "package/shared.h"

#include "package/formats/image.h"
#include "package/scratch.h"

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, shared_package) all;
    struct scratch scratch;
    size_t readable; /* the scratch file is open while there are any */
} packages = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct package *read_into_scratch(const struct file *file,
                                         const struct package_options *options,
                                         struct eltool_error *error)
{
    struct reading reading = {file->path, options, .scratch = &packages.scratch,
                              .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    if (!open_libarchive(&reading.archive, error) ||
        (!packages.readable && !open_scratch(&packages.scratch, file->path, error)))
        return NULL;
    struct package *package = read_package(&reading, file);
    if (package)
        packages.readable++;
    else if (!packages.readable)
        close_scratch(&packages.scratch);
    return package;
}

/* Whatever is done to the image in a layout changes its index. */
static struct file_status status_of(const struct file *file)
{
    char buffer[PATH_MAX];
    struct file index;
    bool has_index =
        S_ISDIR(file->status.mode) && !find_in_layout(file, "index.json", buffer, &index);
    return has_index ? index.status : file->status;
}

static struct shared_package *find_shared(struct file_status status,
                                          const struct package_options *options)
{
    struct shared_package *shared;
    LIST_FOREACH(shared, &packages.all, all)
    if (same_file(shared->status.id, status.id) && shared->status.size == status.size &&
        shared->status.modified == status.modified &&
        same_text(shared->platform, options->platform) && shared->keeps_all >= options->keeps_all)
        return shared;
    return NULL;
}

static struct shared_package *add_shared(const struct file *file, struct file_status status,
                                         const struct package_options *options)
{
    struct eltool_error error;
    struct shared_package *shared = arena_bootstrap(sizeof *shared);
    if (!shared)
        return NULL;
    shared->status = status;
    shared->platform = arena_text(&shared->arena, options->platform);
    shared->keeps_all = options->keeps_all;
    shared->package = read_into_scratch(file, options, &error);
    if (!shared->package)
        shared->failure = keep_error(&shared->arena, &error);
    LIST_INSERT_HEAD(&packages.all, shared, all);
    return shared;
}

struct shared_package *share_package(const struct file *file, const struct package_options *options)
{
    struct file_status status = status_of(file);
    pthread_mutex_lock(&packages.lock);
    struct shared_package *shared = find_shared(status, options);
    if (shared || (shared = add_shared(file, status, options)))
        shared->users++;
    pthread_mutex_unlock(&packages.lock);
    return shared;
}

static void remove_shared(struct shared_package *shared)
{
    LIST_REMOVE(shared, all);
    if (shared->package)
        free_package(shared->package);
    if (shared->package && !--packages.readable)
        close_scratch(&packages.scratch);
    arena_release(&shared->arena);
}

void release_package(struct shared_package *shared)
{
    pthread_mutex_lock(&packages.lock);
    if (!--shared->users)
        remove_shared(shared);
    pthread_mutex_unlock(&packages.lock);
}
