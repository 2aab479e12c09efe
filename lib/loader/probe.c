/* Learning what is at a path of the target. */
#include <errno.h>

#include "loader/target.h"

static int find_file(const struct root *root, const char *path, char resolved[PATH_MAX],
                     struct stat *status)
{
    int failure = root_resolve(root, path, resolved);
    if (failure)
        return failure;
    return stat(resolved, status) == 0 ? 0 : errno;
}

struct binary *target_known_binary(const struct eltool_target *target, struct file_id id)
{
    return map_get_bytes(&target->known.binaries, &id, sizeof id);
}

bool read_binary(const struct eltool_target *target, struct binary *binary, struct found_file *file,
                 bool short_lived, struct eltool_error *error)
{
    binary->id = file_id_of(&file->status);
    binary->mode = file->status.st_mode;
    if (!ensure_open(file, error))
        return false;
    struct object *object = binary->object = object_read(file, &binary->head, error);
    if (object)
        object->short_lived = short_lived;
    /* If this fails, so will the question that needs the mapping. */
    if (object && !object->image.data && target->maps_files)
        object_map_from(object, file->descriptor, error);
    ensure_closed(file);
    return object;
}

/* With room in the list for its object. */
static struct binary *new_binary(struct knowledge *known)
{
    size_t count = known->objects.count;
    struct binary *binary = arena_new(&known->arena, struct binary, 1);
    size_t wanted = count < known->objects.capacity ? 0 : 2 * count + 64;
    return list_reserve(&known->arena, &known->objects, wanted) ? binary : NULL;
}

static void keep_binary(struct knowledge *known, struct binary *binary, struct candidate *candidate)
{
    map_add_bytes(&known->arena, &known->binaries, &binary->id, sizeof binary->id, binary);
    candidate->binary = binary;
}

static bool learn_binary(struct eltool_target *target, struct found_file *file,
                         struct candidate *candidate, struct eltool_error *error)
{
    struct knowledge *known = &target->known;
    struct binary *binary = new_binary(known);
    struct eltool_error cause;
    if (!binary)
        return fail_memory(error, file->path);
    if (read_binary(target, binary, file, false, &cause)) {
        list_add(&known->arena, &known->objects, binary->object);
    } else if (cause.system_error == EACCES || cause.system_error == EPERM) {
        candidate->failure = cause.system_error;
        return true;
    } else if (cause.status == ELTOOL_SYSTEM || cause.status == ELTOOL_NO_MEMORY) {
        copy_error(error, &cause);
        return false;
    } else {
        binary->failure = keep_error(&known->arena, &cause);
    }
    keep_binary(known, binary, candidate);
    return true;
}

static bool learn_from_file(struct eltool_target *target, const char *path, bool vouched,
                            struct candidate *candidate, struct eltool_error *error)
{
    char resolved[PATH_MAX];
    struct found_file file = {.path = path};
    file.descriptor = vouched ? open_vouched(path, 0, &file.status) : -1;
    if (file.descriptor < 0) {
        file.path = resolved;
        if ((candidate->failure = find_file(&target->root, path, resolved, &file.status)))
            return true;
    }
    candidate->path = arena_text(&target->known.arena, file.path);
    candidate->binary = target_known_binary(target, file_id_of(&file.status));
    bool learnt = candidate->binary || learn_binary(target, &file, candidate, error);
    ensure_closed(&file);
    return learnt;
}

/* Only what exists is remembered: a file can ask for any number of paths that do not. */
bool target_probe(struct eltool_target *target, const char *path, bool vouched,
                  struct candidate *candidate, struct eltool_error *error)
{
    struct knowledge *known = &target->known;
    struct map_key key = map_key_of(path);
    struct candidate *kept = map_find(&known->candidates, key);
    *candidate = kept ? *kept : (struct candidate){0};
    if (kept)
        return true;
    if (!learn_from_file(target, path, vouched, candidate, error))
        return false;
    if (candidate->path && (kept = arena_new(&known->arena, struct candidate, 1))) {
        *kept = *candidate;
        key.bytes = target->root.length ? arena_text(&known->arena, path) : kept->path;
        if (!known->arena.exhausted)
            map_put(&known->arena, &known->candidates, key, kept);
    }
    return arena_held(&known->arena, path, error);
}

bool target_has_folder(const struct eltool_target *target, const char *path, struct file_id *id)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (find_file(&target->root, *path ? path : ".", resolved, &status) || !S_ISDIR(status.st_mode))
        return false;
    if (id)
        *id = file_id_of(&status);
    return true;
}

int target_map(struct eltool_target *target, const char *name, struct span *image)
{
    struct knowledge *known = &target->known;
    struct eltool_error error;
    char resolved[PATH_MAX];
    struct stat status;
    const char *path = root_join(&target->root, &known->arena, name);
    int failure = find_file(&target->root, path, resolved, &status);
    *image = (struct span){0};
    if (failure)
        return failure;
    if (!map_file(resolved, &status, image, &error)) {
        known->arena.exhausted |= error.status == ELTOOL_NO_MEMORY;
        return error.system_error ? error.system_error : EINVAL;
    }
    list_add(&known->arena, &known->mappings, *image);
    return 0;
}

int target_text(struct eltool_target *target, const char *name, const char **text)
{
    struct span image;
    int failure = target_map(target, name, &image);
    const char *start = image.size ? (const char *)image.data : "";
    *text = arena_copy(&target->known.arena, start, strnlen(start, image.size));
    return failure;
}
