#include "system/target.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "path/walk.h"
#include "system/running.h"

enum {
    MOST_KNOWN_OBJECTS = 4096,
    MOST_KNOWN_BYTES = 32 << 20,
    MOST_KNOWN_FILE_BYTES = 1 << 30,
    MOST_ELEMENTS = 64 /* of a list that is rewritten; a longer one is taken as it is */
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
                "x86-64-v4, power8 to power10, or z13 to z17",
                cpu);
}

/*
 * What is remembered must leave the room that the next process would have had by itself. About a
 * twentieth of it is resident, too.
 */
static uint64_t share_of_address_space(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return MIN(MIN(limit.rlim_cur, SIZE_MAX) / 8, MOST_KNOWN_FILE_BYTES);
}

/* The loader opens no package by itself, so those that hold the user's folders are opened now. */
static void enter_library_path(struct eltool_target *target)
{
    struct found found;
    text_list folders = split_text(&target->arena, target->library_path, ":;", false);
    list_each (folder, folders)
        root_find_as_folder(&target->root, *folder, &found);
}

/* Relative and empty elements start at the image's working folder. */
static const char *library_path_of(struct arena *arena, const struct image_settings *image)
{
    const char *list = image_variable(image, "LD_LIBRARY_PATH"), *joined = NULL;
    text_list elements = split_text(arena, list && *list ? list : NULL, ":", true);
    for (size_t i = 0; i < elements.count && i < MOST_ELEMENTS; i++) {
        const char *element = elements.items[i];
        if (*element != '/' && *element != '$')
            element = arena_printf(arena, "%.*s/%s", PATH_MAX, image->working_folder, element);
        joined = joined ? arena_join(arena, joined, ":", element) : element;
    }
    return elements.count > MOST_ELEMENTS ? list : joined;
}

static bool open_root(struct eltool_target *target, const struct eltool_target_options *options,
                      struct eltool_error *error)
{
    struct package_options packages = {options->platform, options->progress, options->progress_data,
                                       options->whole_packages};
    if (!root_open(&target->root, &target->arena, options->root, &packages, error))
        return false;
    const struct image_settings *image = image_of_root(&target->root);
    if (image && !target->library_path)
        target->library_path = library_path_of(&target->arena, image);
    if (image && !target->preload)
        target->preload = image_variable(image, "LD_PRELOAD");
    if (!options->root)
        enter_library_path(target);
    return true;
}

/* The process runs on this processor, even if its root is a container's. */
static bool open_root_of_process(struct eltool_target *target,
                                 struct eltool_target_options *options, struct eltool_error *error)
{
    if (options->root || options->host)
        return fail(error, ELTOOL_INVALID, NULL, "a running process has its own %s",
                    options->root ? "root" : "program, and so takes no host");
    struct running *running = target->running = arena_new(&target->arena, struct running, 1);
    if (!running)
        return fail_memory(error, NULL);
    if (!open_running(running, &target->arena, options->pid, error))
        return false;
    target->foreign = (options->root = running->root);
    options->cpu = options->cpu ? options->cpu : "native";
    target->library_path = target->library_path ? target->library_path : running->library_path;
    target->preload = target->preload ? target->preload : running->preload;
    if (!open_root(target, options, error) ||
        !read_running(running, &target->arena, &target->root, error))
        return false;
    target->root.working_folder = running->working_folder;
    return true;
}

const char *eltool_target_program(const struct eltool_target *target)
{
    return target->running ? target->running->program : NULL;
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
    target->most_object_bytes = share_of_address_space();
    options.root = arena_text(arena, options.root);
    options.cpu = arena_text(arena, options.cpu);
    options.platform = arena_text(arena, options.platform);
    options.library_path = target->library_path = arena_text(arena, options.library_path);
    options.preload = target->preload = arena_text(arena, options.preload);
    options.host = target->host = arena_text(arena, options.host);
    target->options = options;
    target->options.size = sizeof options;
    bool has_root = options.pid ? open_root_of_process(target, &options, error)
                                : open_root(target, &options, error);
    if (has_root && read_cpu(target, options.cpu, error) && arena_held(arena, NULL, error))
        return target;
    eltool_target_close(target);
    return NULL;
}

bool are_alike(const struct eltool_target *a, const struct eltool_target *b)
{
    const struct eltool_target_options *x = &a->options, *y = &b->options;
    bool are_same = x->pid == y->pid && same_text(x->root, y->root) && same_text(x->cpu, y->cpu) &&
                    same_text(x->library_path, y->library_path) &&
                    same_text(x->preload, y->preload) && same_text(x->platform, y->platform) &&
                    a->overlays.count == b->overlays.count &&
                    a->dlopen_calls.count == b->dlopen_calls.count;
    for (size_t i = 0; are_same && i < a->overlays.count; i++)
        are_same = same_text(a->overlays.items[i], b->overlays.items[i]);
    for (size_t i = 0; are_same && i < a->dlopen_calls.count; i++)
        are_same = same_text(a->dlopen_calls.items[i].name, b->dlopen_calls.items[i].name) &&
                   a->dlopen_calls.items[i].global == b->dlopen_calls.items[i].global;
    return are_same;
}

void count_files(const struct eltool_target *target, size_t done, size_t total, bool is_growing)
{
    if (target->options.file_progress)
        target->options.file_progress(&(struct eltool_progress){NULL, done, total, is_growing},
                                      target->options.progress_data);
}

void target_forget(struct eltool_target *target)
{
    struct knowledge *known = &target->known;
    list_each (object, known->objects)
        object_close(*object);
    list_each (mapping, known->mappings)
        file_unmap(*mapping);

    arena_release(&known->arena);
    *known = (struct knowledge){0};
}

void eltool_target_close(struct eltool_target *target)
{
    if (!target)
        return;
    target_forget(target);
    if (target->running)
        close_running(target->running);
    root_close(&target->root);
    arena_release(&target->arena);
}

void target_forget_if_due(struct eltool_target *target)
{
    struct knowledge *known = &target->known;
    bool full = known->objects.count > MOST_KNOWN_OBJECTS ||
                known->arena.total > MOST_KNOWN_BYTES ||
                known->object_bytes > target->most_object_bytes;
    if (!target->open_processes && (full || known->is_stale || known->arena.exhausted))
        target_forget(target);
}

char *eltool_target_path(struct eltool_target *target, const char *path, struct eltool_error *error)
{
    struct found found = {.file.path = path};
    enum manner manner = TYPED | OPENS_PACKAGES | MAY_BE_NEW;
    int failure = target->root.length ? resolve_path(&target->root, path, manner, &found) : 0;
    char *copy = failure ? NULL : strdup(found.file.path);
    if (!copy)
        set_system_error(error, path, failure ? failure : ENOMEM);
    return copy;
}

const struct eltool_package *eltool_target_package(struct eltool_target *target, const char *path,
                                                   struct eltool_error *error)
{
    const struct root *root = &target->root;
    struct found found;
    int failure = root_find_as_folder(root, path, &found);
    if (failure) {
        fail_to_find(error, path, failure, &found);
        return NULL;
    }
    const struct mount *mount = package_holding(root, &found);
    if (!mount)
        (void)fail(error, ELTOOL_WRONG_KIND, path, "is no package, and lies in none");
    return mount ? &mount->public : NULL;
}

bool eltool_target_walk(struct eltool_target *target, const char *path, eltool_path_visitor *visit,
                        void *data, struct eltool_error *error)
{
    return walk_tree(&target->root, path, visit, NULL, data, error);
}

bool eltool_target_add_dlopen(struct eltool_target *target, const char *library, unsigned flags,
                              struct eltool_error *error)
{
    struct arena *arena = &target->arena;
    if (flags & ~(unsigned)ELTOOL_DLOPEN_GLOBAL)
        return fail(error, ELTOOL_INVALID, NULL, "a flag needs a newer libeltool");
    if (!target->host)
        return fail(error, ELTOOL_INVALID, NULL, "only a target with a host can open a library");
    if (!*library)
        return fail(error, ELTOOL_INVALID, NULL, "a library to open needs a name");
    list_add(
        arena, &target->dlopen_calls,
        (struct dlopen_call){arena_text(arena, library), .global = flags & ELTOOL_DLOPEN_GLOBAL});
    return arena_held(arena, library, error);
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
