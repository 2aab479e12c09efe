/* Section headers, which no loader reads. They add names and the static tables. */
#include <errno.h>

#include "elf/object.h"

static void name_sections(struct object *object)
{
    struct eltool_error ignored;
    struct span names = {0};
    size_t index;
    if (elf_getshdrstrndx(object->elf, &index) == 0 && index < object->sections.count)
        section_bytes(object, &object->sections.items[index], &names, &ignored);
    object->section_names = names = span_of_strings(names);
    list_each (section, object->sections) {
        const char *name = span_string(names, section->header.sh_name);
        section->name = name && *name ? name : NULL;
    }
}

bool object_read_sections(struct object *object, struct eltool_error *error)
{
    size_t count = 0;
    if (object->sections_read)
        return true;
    if (!object_elf(object, error))
        return false;
    if (elf_getshdrnum(object->elf, &count) == 0 &&
        !list_reserve(&object->arena, &object->sections, count))
        return fail_memory(error, object->path);
    size_t read = 0;
    errno = 0;
    while (read < count &&
           gelf_getshdr(elf_getscn(object->elf, read), &object->sections.items[read].header))
        read++;
    if (read < count && !libelf_had_memory(object, error))
        return false;
    object->sections.count = read == count ? count : 0;
    name_sections(object);
    object->sections_read = true;
    return true;
}

const struct section *section_of_type(const struct object *object, uint32_t type)
{
    list_each (section, object->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

const struct section *section_at(const struct object *object, uint64_t address)
{
    list_each (section, object->sections)
        if (section->header.sh_flags & SHF_ALLOC && section->header.sh_type != SHT_NOBITS &&
            within(address, section->header.sh_addr, section->header.sh_size))
            return section;
    return NULL;
}

struct span bytes_of_section(const struct object *object, const char *name)
{
    struct span bytes = {0};
    list_each (section, object->sections)
        if (same_text(section->name, name))
            span_slice(object->image, section->header.sh_offset, section->header.sh_size, &bytes);
    return bytes;
}

bool section_bytes(const struct object *object, const struct section *section, struct span *bytes,
                   struct eltool_error *error)
{
    return span_slice(object->image, section->header.sh_offset, section->header.sh_size, bytes) ||
           malformed(error, object, "section %s lies outside the file, which may be truncated",
                     section->name ? section->name : "(unnamed)");
}

bool object_read_all_sections(struct object *object, struct eltool_error *error)
{
    if (!object_read_sections(object, error))
        return false;
    return object->sections.count || !object->header.e_shoff ||
           malformed_at(error, object, object->header.e_shoff,
                        "its section headers cannot be read; it may be truncated");
}
