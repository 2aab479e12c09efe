/* From a library's name to its file, by the search that dlopen would make. */
#include "process/build.h"
#include "process/search.h"

/* The target's path of a usual loader for the machine, as this machine names it; or NULL. */
static const char *loader_path(struct eltool_target *target, struct arena *arena,
                               const struct machine *machine)
{
    const char *names[] = {machine->glibc_interpreter,
                           machine->musl_name
                               ? arena_printf(arena, "/lib/ld-musl-%s.so.1", machine->musl_name)
                               : NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = names[i] ? root_join(&target->root, arena, names[i]) : NULL;
        struct found found;
        if (path && !root_find(&target->root, path, &found))
            return path;
    }
    return NULL;
}

/* Without a host the loader itself asks, for it has no search path of its own. */
static const char *choose_asker(struct eltool_target *target, struct arena *arena)
{
    const char *asker = target->host;
    for (int native = 1; native >= 0; native--)
        for (size_t i = 0; !asker && machine_at(i); i++)
            if (is_native_machine(machine_at(i)) == native)
                asker = loader_path(target, arena, machine_at(i));
    return asker;
}

static char *search_from(struct eltool_process *process, const char *name,
                         struct eltool_error *error)
{
    const char *path =
        process_failed(process) ? NULL : find_for_dlopen(process, process->program, name).path;
    char *copy = NULL;
    if (!process_sound(process, error))
        return NULL;
    if (!path)
        (void)fail(error, ELTOOL_NOT_FOUND, name, "the loader finds no library of that name");
    else if (!(copy = strdup(path)))
        (void)fail_memory(error, name);
    return copy;
}

char *eltool_target_library(struct eltool_target *target, const char *name,
                            struct eltool_error *error)
{
    struct arena arena = {0};
    const char *asker = choose_asker(target, &arena);
    struct eltool_process *process =
        asker ? build_hosted(target, &(struct hosting){0}, asker) : NULL;
    char *path = NULL;
    if (arena.exhausted || (asker && !process))
        (void)fail_memory(error, name);
    else if (!asker)
        (void)fail(error, ELTOOL_NOT_FOUND, name, "the target has no loader to look for it");
    else
        path = search_from(process, name, error);
    eltool_process_close(process);
    arena_release(&arena);
    return path;
}
