#include "system/loader.h"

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

static void choose_level(struct loader *loader, struct processor *processor)
{
    const struct eltool_target *target = loader->target;
    const char *name = target->cpu_level;
    processor->level = loader->machine->levels;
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
    for (const char *name = traits->libc_family; soname && *name; name += *name == ' ') {
        size_t length = strcspn(name, " ");
        if (!strncmp(soname, name, length) && !soname[length])
            return true;
        name += length;
    }
    return false;
}
