#include "system/loader.h"

#include "system/folders.h"

struct object *loader_object(const struct loader *loader)
{
    struct object *object = loader->file.binary ? loader->file.binary->object : NULL;
    return object && object->machine == loader->machine && !loader->is_stub ? object : NULL;
}

const char *loader_find(const struct loader *loader, const char *bytes, size_t size,
                        struct span *rest)
{
    const struct object *object = loader_object(loader);
    /* Constants have a segment of their own, or lie with the code. The tunables' names are data. */
    for (uint32_t flags = PF_R; object && flags <= (PF_R | PF_W); flags++) {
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

const struct object *libc_in(const struct loader *loader, const char *folder)
{
    struct arena *arena = &loader->target->known.arena;
    struct eltool_error error;
    struct candidate libc;
    if (!target_probe(loader->target, arena_printf(arena, "%slibc.so.6", folder), &libc, &error)) {
        keep_lack_of_memory(arena, &error);
        return NULL;
    }
    const struct object *object = libc.binary ? libc.binary->object : NULL;
    return object && object->machine == loader->machine ? object : NULL;
}

/* A system runs on no processor that its own libc refuses. */
static const struct cpu_level *least_level(const struct loader *loader)
{
    const struct cpu_level *level = loader->machine->levels;
    const struct object *libc = NULL;
    for (size_t i = 0; !libc && i < loader->defaults.count; i++)
        libc = libc_in(loader, loader->defaults.items[i]->path);
    for (uint32_t needed = libc ? libc->notes.x86_isa_needed : 0; needed > 1 && level[1].name;
         needed >>= 1)
        level++;
    return level;
}

static void choose_level(struct loader *loader, struct processor *processor)
{
    const struct eltool_target *target = loader->target;
    const char *name = target->cpu_level;
    processor->level = name || !target->foreign ? loader->machine->levels : least_level(loader);
    if (name ? same_text(name, "native") : !target->foreign)
        processor->level = native_cpu(loader->machine, &processor->platform);
    for (const struct cpu_level *level = loader->machine->levels; level->name; level++)
        if (same_text(level->name, name))
            processor->level = level;
    if (target->cpu_platform)
        processor->platform = target->cpu_platform;
    if (!processor->platform)
        processor->platform = processor->level->platform;
}

static void add_legacy_names(struct arena *arena, struct processor *processor, const char *path)
{
    text_list names = split_text(arena, path, "/", false);
    list_each (name, names)
        list_add(arena, &processor->legacy_names, *name);
}

static void name_subfolders(const struct loader *loader, struct processor *processor)
{
    struct arena *arena = &loader->target->known.arena;
    const struct cpu_level *baseline = loader->machine->levels;
    const char *capabilities = processor->level->legacy_names;
    if (loader->machine->number == EM_X86_64 && !loader->traits.detects_x86_platform) {
        processor->platform = baseline->platform;
        capabilities = "";
    }
    if (loader->traits.has_hwcaps)
        for (const struct cpu_level *level = processor->level; level > baseline; level--)
            if (loader->traits.knows_z17 || !same_text(level->name, "z17"))
                list_add(arena, &processor->hwcaps, level->name);
    if (loader->traits.has_legacy_subfolders) {
        add_legacy_names(arena, processor, "tls");
        add_legacy_names(arena, processor, processor->platform);
        add_legacy_names(arena, processor, capabilities);
    }
}

const struct processor *loader_processor(struct loader *loader)
{
    if (!loader->processor.level) {
        choose_level(loader, &loader->processor);
        name_subfolders(loader, &loader->processor);
    }
    return &loader->processor;
}

bool is_of_libc_family(const struct traits *traits, const char *soname)
{
    return is_word_of(traits->libc_family, soname);
}

bool comes_with_libc(const struct traits *traits, const char *soname)
{
    return is_of_libc_family(traits, soname) || is_word_of(traits->libc_companions, soname);
}

bool is_part_of_libc(const struct loader *loader, const char *name)
{
    const char *usual = loader->machine->glibc_interpreter;
    return comes_with_libc(&loader->traits, name) ||
           is_word_of(loader->traits.loader_names, name) ||
           (!loader->traits.loader_names &&
            (same_text(name, usual) || same_text(name, base_name(usual))));
}
