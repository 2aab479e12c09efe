/* Opening an artifact: the target that its format calls for, its platform, and its files. */
#include "artifact/artifact.h"

#include <sys/param.h>

#include "path/walk.h"
#include "system/ldconfig.h"

/*
 * An image is to be checked in 256 MiB, and a thread can take 100 for one process as large as
 * PyTorch's. That leaves room for two threads, or for one beside a very large index.
 */
enum {
    MOST_FILES_FOR_TWO_THREADS = 100000
};

int find_package(const struct root *root, const char *path, struct found *found,
                 const struct mount **package)
{
    int failure = root_find_real_folder(root, path, found);
    *package = failure ? NULL : package_holding(root, found);
    return failure;
}

static bool open_target(struct artifact *artifact, struct eltool_target *users,
                        struct eltool_error *error)
{
    const struct package_format *format = artifact->format;
    artifact->borrows_target = !format;
    if (format)
        artifact->targets[0] = copy_target(
            users, format->installation == TAKEN_FOR_ROOT ? artifact->packages.items[0] : NULL,
            format->installation == LAID_OVER_TARGET ? artifact->packages : (text_list){0}, error);
    else
        artifact->targets[0] = users;
    return artifact->targets[0];
}

/* A path that leads nowhere is reported when it is walked. */
static void note_extent(struct artifact *artifact, const char *path)
{
    struct arena *arena = &artifact->arena;
    const struct mount *package;
    struct found found;
    int failure = find_package(&artifact->targets[0]->root, path, &found, &package);
    arena->exhausted |= failure == ENOMEM;
    if (failure)
        return;
    const char *real = arena_text(arena, found.file.path);
    bool is_folder = S_ISDIR(found.file.status.mode);
    map_add(arena, is_folder ? &artifact->named_folders : &artifact->named_files, real, real);
    uint64_t *device =
        package && same_text(real, package->public.path) ? arena_new(arena, uint64_t, 1) : NULL;
    if (!device)
        return;
    *device = package_device(package_at(package));
    map_add_bytes(arena, &artifact->named_packages, device, sizeof *device, device);
    artifact->whole_package = artifact->format ? path : NULL;
}

/* A build system's link has the wheel's name, and the file that it leads to may not. */
static void read_declarations(struct artifact *artifact)
{
    struct declarations declarations = {0};
    const struct package_format *format = artifact->format;
    if (!format || !format->read_name)
        return;
    format->read_name(base_name(artifact->packages.items[0]), &artifact->arena, &declarations);
    if (artifact->whole_package)
        format->read_name(base_name(artifact->whole_package), &artifact->arena, &declarations);
    add_declarations(&artifact->platform, &artifact->arena, &declarations);
}

struct walk {
    struct artifact *artifact;
    struct failures *failures;
    const struct input *input;
    struct map folders;
};

static void add_file(const struct eltool_path *entry, void *data)
{
    struct walk *walk = data;
    struct artifact *artifact = walk->artifact;
    struct eltool_error error;
    if (entry->system_error) {
        set_system_error(&error, entry->path, entry->system_error);
        add_failure(walk->failures, artifact->files.count, NULL, &error);
        return;
    }
    if (entry->is_folder) {
        count_files(artifact->targets[0], 0, artifact->files.count, true);
        return;
    }
    list_add(&artifact->listing, &artifact->files,
             (struct input){arena_text(&artifact->listing, entry->path), walk->input->host,
                            .is_found = !entry->named, .has_failed = walk->input->has_failed});
    size_t length = (size_t)(base_name(entry->path) - entry->path);
    if (map_get_bytes(&walk->folders, entry->path, length))
        return;
    const char *folder = arena_copy(&artifact->arena, entry->path, length);
    map_add(&artifact->listing, &walk->folders, folder, folder);
    list_add(&artifact->arena, &artifact->folders, folder);
}

static void list_files(struct artifact *artifact, struct failures *failures)
{
    struct walk walk = {artifact, .failures = failures};
    struct eltool_error error;
    size_t earlier = failures->all.count;
    list_each (input, artifact->inputs) {
        walk.input = input;
        if (!input->is_only_shipped &&
            !walk_tree(&artifact->targets[0]->root, input->path, add_file, &walk, &error) &&
            !input->has_failed)
            add_failure(failures, artifact->files.count, input->path, &error);
    }
    artifact->has_failures = failures->all.count > earlier;
}

static size_t threads_to_use(const struct artifact *artifact)
{
    size_t wanted = artifact->targets[0]->options.jobs;
    if (wanted || !artifact->format || artifact->format->installation != TAKEN_FOR_ROOT)
        return wanted;
    return artifact->files.count > MOST_FILES_FOR_TWO_THREADS ? 1 : MIN(core_count(), 2);
}

bool open_artifact(struct artifact *artifact, const struct sorting *sorting,
                   struct eltool_error *error)
{
    if (!arena_held(&artifact->arena, NULL, error) ||
        !open_target(artifact, sorting->target, error))
        return false;
    artifact->platform = *sorting->platform;
    list_each (input, artifact->inputs)
        note_extent(artifact, input->path);
    read_declarations(artifact);
    list_files(artifact, sorting->failures);
    artifact->threads = threads_to_use(artifact);
    return arena_held(&artifact->arena, NULL, error) && arena_held(&artifact->listing, NULL, error);
}

void close_artifact(struct artifact *artifact)
{
    if (!artifact)
        return;
    for (size_t i = artifact->borrows_target; i < MOST_THREADS; i++)
        eltool_target_close(artifact->targets[i]);
    arena_release(&artifact->listing);
    arena_release(&artifact->arena);
}

bool lies_in_named_folder(const struct artifact *artifact, const char *real)
{
    for (const char *slash = real; (slash = strchr(slash, '/')); slash++)
        if (map_get_bytes(&artifact->named_folders, real,
                          slash == real ? 1 : (size_t)(slash - real)))
            return true;
    return false;
}

/* The loader finds the files of an installed package under the target's paths. */
bool artifact_holds(const struct artifact *artifact, const char *real, struct file_id id)
{
    return map_get(&artifact->named_files, real) || lies_in_named_folder(artifact, real) ||
           map_get_bytes(&artifact->named_packages, &id.words[0], sizeof id.words[0]);
}
