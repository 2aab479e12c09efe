/* Choosing the loader for a file. It is read and never run. */
#include "loader/loader.h"

#include <stdio.h>

#include "loader/rules.h"

struct object *loader_object(const struct loader *loader)
{
    struct object *object = loader->file.binary ? loader->file.binary->object : NULL;
    return object && object->machine == loader->machine ? object : NULL;
}

const char *loader_find(const struct loader *loader, const char *bytes, size_t size,
                        struct span *rest)
{
    const struct object *object = loader_object(loader);
    /* Constants are in a segment of their own, or in older files with the code. */
    for (uint32_t flags = PF_R; object && flags <= (PF_R | PF_X); flags += PF_X) {
        /* The first segment often has only the tables for linking, so it is touched last. */
        for (size_t i = object->segments.count; i--;) {
            const Elf64_Phdr *segment = &object->segments.items[i];
            if (segment->p_type != PT_LOAD || segment->p_flags != flags)
                continue;
            struct span part = span_of_strings(object_bytes_at(object, segment->p_vaddr));
            const unsigned char *found =
                part.size ? memmem(part.data, part.size, bytes, size) : NULL;
            if (found && rest)
                *rest = part;
            if (found)
                return (const char *)found;
        }
    }
    return NULL;
}

static const struct rules *rules_of(const struct loader *loader)
{
    static const char musl_banner[] = "musl libc (";
    const struct object *object = loader_object(loader);
    for (size_t i = 0; object && i < object->versions.defined.count; i++)
        if (same_version_family(object->versions.defined.items[i].name, "GLIBC_2"))
            return &glibc_rules;
    if (starts_with(base_name(loader->name), "ld-musl-") ||
        loader_find(loader, musl_banner, strlen(musl_banner), NULL))
        return &musl_rules;
    return object ? NULL : &glibc_rules;
}

struct loader *with_processor(struct loader *loader)
{
    const struct eltool_target *target = loader->target;
    const char *name = target->cpu_level;
    if (loader->level)
        return loader;
    loader->level = loader->machine->levels;
    if (name ? same_text(name, "native") : !target->foreign)
        loader->level = native_cpu(loader->machine, &loader->platform);
    for (const struct cpu_level *level = loader->machine->levels; level->name; level++)
        if (same_text(level->name, name))
            loader->level = level;
    if (target->cpu_platform)
        loader->platform = target->cpu_platform;
    if (!loader->platform)
        loader->platform = loader->level->platform;
    if (loader->rules == &glibc_rules)
        glibc_read_processor(loader);
    return loader;
}

static bool read_loader(struct loader *loader, const struct object *user,
                        struct eltool_error *error)
{
    struct eltool_target *target = loader->target;
    const char *path = root_join(&target->root, &target->known.arena, loader->name);
    bool usual = target->maps_files;
    target->maps_files = true;
    bool probed = target_probe(target, path, false, &loader->file, error);
    target->maps_files = usual;
    if (!probed || (loader_object(loader) && !object_map(loader_object(loader), error)))
        return false;
    if (!(loader->rules = rules_of(loader)))
        return fail(error, ELTOOL_UNSUPPORTED, user->path,
                    "its interpreter %s is neither glibc's nor musl's, so its rules are unknown",
                    loader->name);

    loader->rules->read_settings(loader);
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

static bool needs_name(const struct object *object, const char *name, const char *prefix)
{
    list_each (need, object->dynamic.needs)
        if (same_text(need->value, name) || starts_with(need->value, prefix))
            return true;
    return false;
}

/* A library names no loader. It gets the usual one for its libc, or the one that the target has. */
static struct loader *loader_for_library(struct eltool_target *target, const struct object *library,
                                         struct eltool_error *error)
{
    const struct machine *machine = library->machine;
    char musl[64];
    snprintf(musl, sizeof musl, "/lib/ld-musl-%s.so.1",
             machine->musl_name ? machine->musl_name : "");
    if (machine->musl_name && needs_name(library, "libc.so", "libc.musl-"))
        return loader_named(target, musl, library, error);
    struct loader *usual = loader_named(target, machine->glibc_interpreter, library, error);
    if (!usual || loader_object(usual) || !machine->musl_name ||
        needs_name(library, "libc.so.6", "libc.so.6"))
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
    /* The interpreter of a library that can be run plays no part when it is loaded. */
    if (named && !loader_object(named) && object->kind == ELTOOL_KIND_LIBRARY)
        return loader_for_library(target, object, error);
    return named;
}
