#include "system/probe.h"

#include <errno.h>

bool read_binary(struct binary *binary, const struct file *file, struct arena *arena,
                 struct eltool_error *error)
{
    struct advice advice;
    binary->id = file->status.id;
    binary->mode = file->status.mode;
    binary->object = object_read(file, &binary->head, &advice, error);
    if (binary->object)
        return true;
    binary->rejection = arena_text(arena, error->message);
    binary->advice = arena_text(arena, advice.text);
    return false;
}

struct binary *target_known_binary(const struct eltool_target *target, struct file_id id)
{
    return map_get_bytes(&target->known.binaries, &id, sizeof id);
}

/* With room in the list for its object. */
static struct binary *new_binary(struct knowledge *known)
{
    size_t count = known->objects.count;
    struct binary *binary = arena_new(&known->arena, struct binary, 1);
    size_t wanted = count < known->objects.capacity ? 0 : 2 * count + 64;
    return list_reserve(&known->arena, &known->objects, wanted) ? binary : NULL;
}

static bool learn_binary(struct knowledge *known, const struct file *file,
                         struct candidate *candidate, struct eltool_error *error)
{
    struct binary *binary = new_binary(known);
    struct eltool_error cause;
    if (!binary)
        return fail_memory(error, file->path);
    if (read_binary(binary, file, &known->arena, &cause)) {
        list_add(&known->arena, &known->objects, binary->object);
        known->object_bytes += binary->object->size;
    } else if (cause.system_error == EACCES || cause.system_error == EPERM) {
        candidate->failure = cause.system_error;
        return true;
    } else if (cause.status == ELTOOL_SYSTEM || cause.status == ELTOOL_NO_MEMORY) {
        copy_error(error, &cause);
        return false;
    }
    map_add_bytes(&known->arena, &known->binaries, &binary->id, sizeof binary->id, binary);
    candidate->binary = binary;
    return true;
}

static void keep_candidate(struct knowledge *known, const char *path,
                           const struct candidate *candidate)
{
    struct candidate *kept = arena_new(&known->arena, struct candidate, 1);
    if (!kept)
        return;
    *kept = *candidate;
    map_add(&known->arena, &known->candidates, arena_text(&known->arena, path), kept);
}

/* Only paths that exist are remembered: a file can ask for any number of absent paths. */
bool target_probe(struct eltool_target *target, const char *path, struct candidate *candidate,
                  struct eltool_error *error)
{
    struct knowledge *known = &target->known;
    const struct candidate *kept = map_get(&known->candidates, path);
    if (kept) {
        *candidate = *kept;
        return true;
    }
    struct found found;
    int failure = root_find(&target->root, path, &found);
    *candidate = (struct candidate){.failure = failure, .steps = found.steps};
    if (failure)
        return true;
    candidate->path = arena_text(&known->arena, found.file.path);
    candidate->binary = target_known_binary(target, found.file.status.id);
    if (!candidate->binary && !learn_binary(known, &found.file, candidate, error))
        return false;
    keep_candidate(known, path, candidate);
    return arena_held(&known->arena, path, error);
}

const char *target_real_path(struct eltool_target *target, const char *path)
{
    struct knowledge *known = &target->known;
    struct found found;
    const char *real = map_get(&known->real_paths, path);
    if (real || root_find_real(&target->root, path, &found))
        return real;
    real = arena_text(&known->arena, found.file.path);
    map_add(&known->arena, &known->real_paths, arena_text(&known->arena, path), real);
    return real;
}

int target_map(struct eltool_target *target, const char *name, struct span *image)
{
    struct knowledge *known = &target->known;
    struct eltool_error error;
    struct found found;
    int failure = root_find(&target->root, root_join(&target->root, &known->arena, name), &found);
    *image = (struct span){0};
    if (failure)
        return failure;
    if (!file_map(&found.file, image, &error)) {
        keep_lack_of_memory(&known->arena, &error);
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
