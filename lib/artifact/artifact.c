/* Opening an artifact: the target that its format calls for, its platform, and its files. */
#include "artifact/artifact.h"

#include <sys/param.h>

#include "path/walk.h"

/*
 * An image is to be checked in 256 MiB, and a thread can take 100 for one process as large as
 * PyTorch's. That leaves room for two threads, or for one beside a very large index.
 */
enum {
    MOST_FILES_FOR_TWO_THREADS = 100000
};

/* A build system's link has the wheel's name, and the file that it leads to may not. */
static bool read_declarations(struct artifact *artifact, struct sorting *sorting,
                              const struct mount *mount, struct eltool_error *error)
{
    const char *path = artifact->inputs.items[0].path;
    struct known_package own = known_by_mount(&artifact->arena, mount);
    if (own.format->read_name)
        own.format->read_name(base_name(path), &artifact->arena, &own.declared);
    add_declarations(&artifact->platform, &artifact->arena, &own.declared);
    if (sorting->grouping == WITHOUT_DEPENDENCIES)
        return true;
    return no_kept_error(&own.package->bad_metadata, path, error) &&
           ((artifact->platform.dependencies = open_dependencies(sorting, own)) ||
            fail_memory(error, path));
}

static bool open_target(struct artifact *artifact, struct sorting *sorting,
                        const struct mount *mount, struct eltool_error *error)
{
    struct eltool_target *users = sorting->target, **target = &artifact->targets[0];
    artifact->borrows_target = !artifact->package;
    if (artifact->format && artifact->format->dependency_field &&
        !read_declarations(artifact, sorting, mount, error))
        return false;
    if (artifact->borrows_target)
        *target = users;
    else if (artifact->platform.dependencies)
        *target = target_with_dependencies(artifact, users, error);
    else
        *target = copy_target_with(users, artifact->is_own_root ? artifact->package : NULL,
                                   users->overlays, error);
    return *target;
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
    if (is_folder && !same_text(real, "/"))
        list_add(arena, &artifact->spellings,
                 (struct spelling){real, arena_join(arena, path, *base_name(path) ? "/" : "", ""),
                                   package && same_text(real, package->public.path)});
    uint64_t *device =
        package && same_text(real, package->public.path) ? arena_new(arena, uint64_t, 1) : NULL;
    if (!device)
        return;
    *device = package_device(package_at(package));
    map_add_bytes(arena, &artifact->named_packages, device, sizeof *device, device);
    artifact->whole_package = artifact->format ? path : NULL;
}

bool is_in_program_folder(const char *path)
{
    const char *end = base_name(path),
               *folder = end > path ? memrchr(path, '/', (size_t)(end - 1 - path)) : NULL;
    folder = folder ? folder + 1 : path;
    return starts_with(folder, "bin/") || starts_with(folder, "sbin/") ||
           (starts_with(folder, "scripts/") && matches_glob("*.data/scripts/*", path));
}

const char *path_below_operand(const struct artifact *artifact, const char *path)
{
    list_each (spelling, artifact->spellings) {
        size_t end = strlen(spelling->given) - 1;
        if (!starts_with(path, spelling->given))
            continue;
        while (spelling->is_package && end && path[end - 1] != '/')
            end--;
        return path + end;
    }
    return path;
}

bool is_whole_system(const struct artifact *artifact)
{
    const struct root *root = &artifact->targets[0]->root;
    return artifact->is_own_root ||
           map_get(&artifact->named_folders, root->length ? root->path : "/");
}

bool may_ship_library(const struct artifact *artifact, const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix && map_get_bytes(&artifact->library_stems, name, (size_t)(suffix - name));
}

struct walk {
    struct artifact *artifact;
    struct failures *failures;
    const struct input *input;
    const char *archive;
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
    if (!entry->named && is_named_as_data(path_below_operand(artifact, entry->path)) &&
        !is_in_program_folder(entry->path))
        return;
    const char *path = arena_text(&artifact->listing, entry->path), *stem = base_name(path),
               *suffix = strstr(stem, ".so");
    if (suffix)
        map_add(&artifact->arena, &artifact->library_stems,
                arena_copy(&artifact->arena, stem, (size_t)(suffix - stem)), artifact);
    list_add(&artifact->listing, &artifact->files,
             (struct input){path, walk->input->host, .is_found = !entry->named,
                            .archive = walk->archive, .has_failed = walk->input->has_failed});
    size_t length = (size_t)(base_name(entry->path) - entry->path);
    if (map_get_bytes(&walk->folders, entry->path, length))
        return;
    const char *folder = arena_copy(&artifact->arena, entry->path, length);
    map_add(&artifact->listing, &walk->folders, folder, folder);
    list_add(&artifact->arena, &artifact->folders, folder);
}

static void add_link(const struct eltool_path *entry, void *data)
{
    struct artifact *artifact = ((struct walk *)data)->artifact;
    struct found found;
    if (is_named_as_library(entry->path) &&
        root_follow_link(&artifact->targets[0]->root, entry->path, &found))
        list_add(&artifact->arena, &artifact->dangling_links,
                 arena_text(&artifact->arena, entry->path));
}

/* Where a format declares no dependencies, only these words may tell its machine. */
static const char *words_for_archive(struct artifact *artifact, const char *path)
{
    const struct mount *mount = artifact->targets[0]->root.mounts->all.count || artifact->format
                                    ? package_with(&artifact->targets[0]->root, path)
                                    : NULL;
    if (!mount || artifact->is_own_root || mount == artifact->targets[0]->root.package ||
        package_at(mount)->format->dependency_field)
        return NULL;
    const struct declarations *declared = &package_at(mount)->declared;
    artifact->platform.counts_on_others |=
        declared->has_other_content || (declared->has_base && !artifact->targets[0]->foreign);
    return declared->machines.count ? join_texts(&artifact->arena, declared->machines, SIZE_MAX)
                                    : arena_text(&artifact->arena, base_name(mount->public.path));
}

static void list_files(struct artifact *artifact, struct failures *failures)
{
    struct walk walk = {artifact, .failures = failures};
    struct eltool_error error;
    size_t earlier = failures->all.count;
    list_each (input, artifact->inputs) {
        walk.input = input;
        walk.archive = words_for_archive(artifact, input->path);
        artifact->platform.names_a_machine |= walk.archive && machine_named_in(walk.archive, NULL);
        if (!input->is_only_shipped &&
            !walk_tree(&artifact->targets[0]->root, input->path, add_file, add_link, &walk,
                       &error) &&
            !input->has_failed)
            add_failure(failures, artifact->files.count, input->path, &error);
    }
    /* The program at the start of an AppImage has to load too. */
    if (artifact->whole_package && artifact->format->kind == ELTOOL_PACKAGE_APPIMAGE)
        list_add(&artifact->listing, &artifact->files,
                 (struct input){artifact->whole_package, .archive = walk.archive});
    artifact->has_failures = failures->all.count > earlier;
}

static size_t threads_to_use(const struct artifact *artifact)
{
    size_t wanted = artifact->targets[0]->options.jobs;
    if (wanted || !artifact->format || artifact->format->installation != TAKEN_FOR_ROOT)
        return wanted;
    return artifact->files.count > MOST_FILES_FOR_TWO_THREADS ? 1 : MIN(core_count(), 2);
}

bool open_artifact(struct artifact *artifact, struct sorting *sorting, const struct mount *mount,
                   struct eltool_error *error)
{
    artifact->platform = *sorting->platform;
    if (!arena_held(&artifact->arena, NULL, error) || !open_target(artifact, sorting, mount, error))
        return false;
    list_each (input, artifact->inputs)
        note_extent(artifact, input->path);
    list_files(artifact, sorting->failures);
    /* Only now, since the files of the dependencies are not the artifact's. */
    if (artifact->side_by_side.count > 1 &&
        !install_beside(artifact->targets[0], artifact->side_by_side, error))
        return false;
    artifact->threads = threads_to_use(artifact);
    return arena_held(&artifact->arena, NULL, error) && arena_held(&artifact->listing, NULL, error);
}

void close_artifact(struct artifact *artifact)
{
    if (!artifact)
        return;
    for (size_t i = artifact->borrows_target; i < MOST_THREADS; i++)
        eltool_target_close(artifact->targets[i]);
    if (artifact->platform.dependencies)
        arena_release(&artifact->platform.dependencies->arena);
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
