/* Choosing the loader for a file. The loader is read and never run. */
#include "system/loader.h"

#include <stdio.h>

static bool read_loader(struct loader *loader, const struct object *user,
                        struct eltool_error *error)
{
    struct eltool_target *target = loader->target;
    const char *path = root_join(&target->root, &target->known.arena, loader->name);
    if (!target_probe(target, path, &loader->file, error))
        return false;
    struct object *object = loader_object(loader);
    if (object && !object_map(object, error))
        return false;
    loader->is_stub = object && !object->dynamic.soname && !object->dynamic.needs.count &&
                      object->kind == ELTOOL_KIND_STATIC_PROGRAM && !is_glibc_loader(loader) &&
                      !is_musl_loader(loader);
    if (!is_glibc_loader(loader) && is_musl_loader(loader))
        read_musl_loader(loader);
    else if (is_glibc_loader(loader) || !loader_object(loader))
        read_glibc_loader(loader);
    else
        return fail(error, ELTOOL_UNSUPPORTED, user->path,
                    "its interpreter %s is neither glibc's nor musl's, so its rules are unknown",
                    loader->name);
    return arena_held(&target->known.arena, path, error);
}

static struct loader *loader_named(struct eltool_target *target, const char *name,
                                   const struct object *user, struct eltool_error *error)
{
    struct arena *arena = &target->known.arena;
    struct loader *first = map_get(&target->known.loaders, name), *loader = first;
    while (loader && (loader->machine != user->machine || loader->swapped != user->swapped))
        loader = loader->namesake;
    if (loader)
        return loader;
    if (!(loader = arena_new(arena, struct loader, 1))) {
        (void)fail_memory(error, user->path);
        return NULL;
    }
    *loader = (struct loader){.target = target,
                              .machine = user->machine,
                              .swapped = user->swapped,
                              .name = arena_text(arena, name)};
    if (!read_loader(loader, user, error))
        return NULL;
    if (first) {
        loader->namesake = first->namesake;
        first->namesake = loader;
    } else {
        map_add(arena, &target->known.loaders, loader->name, loader);
    }
    return loader;
}

static bool needs_musl(const struct object *object)
{
    list_each (need, object->dynamic.needs)
        if (same_text(need->value, "libc.so") || starts_with(need->value, "libc.musl-"))
            return true;
    return false;
}

/* A library names no loader. It gets the usual loader for its libc, or else the target's. */
static struct loader *loader_for_library(struct eltool_target *target, const struct object *library,
                                         struct eltool_error *error)
{
    const struct machine *machine = library->machine;
    char musl[64];
    snprintf(musl, sizeof musl, "/lib/ld-musl-%s.so.1",
             machine->musl_name ? machine->musl_name : "");
    const char *name = base_name(library->path);
    bool is_musl = !library->dynamic.needs.count &&
                   (same_text(name, "libc.so") || starts_with(name, "ld-musl-") ||
                    starts_with(name, "libc.musl-"));
    if (machine->musl_name && (is_musl || needs_musl(library)))
        return loader_named(target, musl, library, error);
    struct loader *usual = loader_named(target, machine->glibc_interpreter, library, error);
    if (!usual || loader_object(usual) || !machine->musl_name ||
        object_needs_prefix(library, "libc.so.6"))
        return usual;
    struct loader *other = loader_named(target, musl, library, error);
    return !other || loader_object(other) ? other : usual;
}

struct loader *loader_for(struct eltool_target *target, const struct object *object,
                          struct eltool_error *error)
{
    if (!object->machine || !object->machine->glibc_interpreter) {
        (void)fail(error, ELTOOL_UNSUPPORTED, object->path,
                   "the loader of its machine (ELF number %u, %u-bit) is not modelled; its own "
                   "tables can still be listed",
                   object->header.e_machine, 8 * object->word);
        return NULL;
    }
    if (!object->interpreter)
        return loader_for_library(target, object, error);
    struct loader *named = loader_named(target, object->interpreter, object, error);
    /* The interpreter of a library that can be run plays no part when the library is loaded. */
    if (named && !loader_object(named) && object->kind == ELTOOL_KIND_LIBRARY)
        return loader_for_library(target, object, error);
    return named;
}
