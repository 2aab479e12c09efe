#include "package/shared.h"

#include <search.h>

#include "package/formats/image.h"
#include "package/scratch.h"

static struct {
    pthread_mutex_t lock;
    void *by_key; /* a tree of tsearch, since a map cannot remove a key */
    struct scratch scratch;
} packages = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct package *read_into_room(const struct file *file,
                                      const struct package_options *options, struct room *room,
                                      struct eltool_error *error)
{
    struct reading reading = {file->path, options, .scratch = &packages.scratch,
                              .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    if (!open_libarchive(&reading.archive, error) ||
        !start_room(&packages.scratch, room, file->path, error))
        return NULL;
    struct package *package = read_package(&reading, file);
    end_room(&packages.scratch, room);
    if (!package)
        give_back_room(&packages.scratch, room);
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

static int compare_keys(const void *left, const void *right)
{
    const struct package_key *a = &((const struct shared_package *)left)->key;
    const struct package_key *b = &((const struct shared_package *)right)->key;
    const uint64_t of_a[] = {a->status.size, a->status.modified, a->keeps_all, !a->platform};
    const uint64_t of_b[] = {b->status.size, b->status.modified, b->keeps_all, !b->platform};
    int order = memcmp(&a->status.id, &b->status.id, sizeof a->status.id);
    order = order ? order : memcmp(of_a, of_b, sizeof of_a);
    return order || !a->platform || !b->platform ? order : strcmp(a->platform, b->platform);
}

/* A package that keeps all of its members also serves a reader that needs only some. */
static struct shared_package *find_shared(struct package_key key)
{
    struct shared_package wanted = {.key = key}, whole = {.key = {key.status, key.platform, true}};
    struct shared_package *const *node = tfind(&whole, &packages.by_key, compare_keys);
    node = node ? node : tfind(&wanted, &packages.by_key, compare_keys);
    return node ? *node : NULL;
}

static struct shared_package *add_shared(const struct file *file, struct package_key key,
                                         const struct package_options *options)
{
    struct eltool_error error;
    struct shared_package *shared = arena_bootstrap(sizeof *shared);
    if (!shared)
        return NULL;
    shared->key = key;
    shared->key.platform = arena_text(&shared->arena, key.platform);
    shared->room = arena_new(&shared->arena, struct room, 1);
    if (shared->arena.exhausted || !tsearch(shared, &packages.by_key, compare_keys)) {
        arena_release(&shared->arena);
        return NULL;
    }
    shared->package = read_into_room(file, options, shared->room, &error);
    if (!shared->package)
        shared->failure = keep_error(&shared->arena, &error);
    return shared;
}

struct shared_package *share_package(const struct file *file, const struct package_options *options)
{
    struct package_key key = {status_of(file), options->platform, options->keeps_all};
    pthread_mutex_lock(&packages.lock);
    struct shared_package *shared = find_shared(key);
    if (shared || (shared = add_shared(file, key, options)))
        shared->users++;
    pthread_mutex_unlock(&packages.lock);
    return shared;
}

static void remove_shared(struct shared_package *shared)
{
    tdelete(shared, &packages.by_key, compare_keys);
    if (shared->package) {
        free_package(shared->package);
        give_back_room(&packages.scratch, shared->room);
    }
    arena_release(&shared->arena);
}

void release_package(struct shared_package *shared)
{
    pthread_mutex_lock(&packages.lock);
    if (!--shared->users)
        remove_shared(shared);
    pthread_mutex_unlock(&packages.lock);
}
