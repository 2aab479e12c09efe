#include "loader/target.h"

#include <errno.h>

enum {
    MOST_KNOWN_OBJECTS = 4096,
    MOST_KNOWN_BYTES = 32 << 20
};

static bool read_cpu(struct eltool_target *target, const char *cpu, struct eltool_error *error)
{
    text_list parts = split_text(&target->arena, cpu, ",", true);
    if (!cpu)
        return true;
    const char *level = target->cpu_level = parts.count ? parts.items[0] : "";
    target->cpu_platform = parts.count > 1 ? parts.items[1] : NULL;
    if (parts.count <= 2 && (same_text(level, "native") || is_cpu_level(level)))
        return true;
    return fail(error, ELTOOL_INVALID, NULL,
                "unknown processor level '%s'; use native, baseline, x86-64, x86-64-v2 to "
                "x86-64-v4, power8 to power10, or z13 to z16",
                cpu);
}

struct eltool_target *eltool_target_open(const struct eltool_target_options *given,
                                         struct eltool_error *error)
{
    struct eltool_target_options options;
    if (!read_options(&options, sizeof options, given, error))
        return NULL;
    struct eltool_target *target = arena_bootstrap(sizeof *target);
    if (!target) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    struct arena *arena = &target->arena;
    target->foreign = options.root;
    target->library_path = arena_text(arena, options.library_path);
    target->preload = arena_text(arena, options.preload);
    target->host = arena_text(arena, options.host);
    if (root_open(&target->root, arena, options.root, error) &&
        read_cpu(target, options.cpu, error) && arena_held(arena, NULL, error))
        return target;
    eltool_target_close(target);
    return NULL;
}

static void forget(struct knowledge *known)
{
    list_each (object, known->objects)
        object_close(*object);
    list_each (mapping, known->mappings)
        unmap_file(*mapping);

    arena_release(&known->arena);
    *known = (struct knowledge){0};
}

void eltool_target_close(struct eltool_target *target)
{
    if (!target)
        return;
    forget(&target->known);
    arena_release(&target->arena);
}

void target_forget_if_full(struct eltool_target *target)
{
    struct knowledge *known = &target->known;
    if (!target->open_processes &&
        (known->objects.count > MOST_KNOWN_OBJECTS || known->arena.total > MOST_KNOWN_BYTES ||
         known->arena.exhausted))
        forget(known);
}

bool find_typed_file(const struct root *root, const char *path, char resolved[PATH_MAX],
                     struct found_file *file, struct eltool_error *error)
{
    int failure = root_resolve_typed(root, path, resolved);
    file->path = resolved;
    file->descriptor = -1;
    if (!failure && stat(resolved, &file->status) != 0)
        failure = errno;
    return !failure || fail_system(error, path, failure);
}

char *eltool_target_path(struct eltool_target *target, const char *path, struct eltool_error *error)
{
    char resolved[PATH_MAX];
    int failure = root_resolve_typed(&target->root, path, resolved);
    char *copy = failure ? NULL : strdup(resolved);
    if (!copy)
        set_system_error(error, path, failure ? failure : ENOMEM);
    return copy;
}

void *target_memo(struct eltool_target *target, struct memo_key key, size_t size)
{
    struct knowledge *known = &target->known;
    void *memo = map_get_bytes(&known->memos, &key, sizeof key);
    if (memo)
        return memo;
    struct memo_key *kept = arena_alloc(&known->arena, 1, sizeof key + size);
    if (!kept)
        return NULL;
    *kept = key;
    map_add_bytes(&known->arena, &known->memos, kept, sizeof key, kept + 1);
    return kept + 1;
}
