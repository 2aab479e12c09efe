/* A function that is not imported may still be asked for by name while the program runs. */
#include <ctype.h>

#include "calls/calls.h"

static bool imports_any(const struct symbols *symbols, const char *prefix)
{
    for (size_t i = 1; i < symbols->count; i++)
        if (symbols->entries[i].st_shndx == SHN_UNDEF &&
            starts_with(symbol_name(symbols, i), prefix))
            return true;
    return false;
}

static bool is_in_note(const struct object *object, uint64_t offset)
{
    list_each (segment, object->segments)
        if (segment->p_type == PT_NOTE && within(offset, segment->p_offset, segment->p_filesz))
            return true;
    return false;
}

/* The end of a longer name does not count, nor do the dynamic string table and a build ID. */
static bool is_own_string(const struct object *object, const unsigned char *found)
{
    uint64_t offset = (uint64_t)(found - object->image.data);
    return !within(offset, object->dynamic.strings_offset, object->dynamic.strings_size) &&
           !is_in_note(object, offset) && (!offset || (!isalnum(found[-1]) && found[-1] != '_'));
}

uint64_t find_string(const struct object *object, const char *text)
{
    size_t size = strlen(text) + 1;
    uint64_t searched = 0;
    list_each (segment, object->segments) {
        struct span bytes = segment->p_type == PT_LOAD ? object_bytes_at(object, segment->p_vaddr)
                                                       : (struct span){0};
        if (!bytes.size || (searched += bytes.size) > 2 * object->size)
            continue;
        const unsigned char *found = bytes.data, *end = bytes.data + bytes.size;
        for (; (found = memmem(found, (size_t)(end - found), text, size)); found += size)
            if (is_own_string(object, found))
                return segment->p_vaddr + (uint64_t)(found - bytes.data);
    }
    return 0;
}

static bool can_look_up(const struct object *object)
{
    return imports_any(object->symbols, "dlsym") || imports_any(object->symbols, "dlvsym");
}

static bool can_ask_driver(const struct object *object)
{
    if (imports_any(object->symbols, "cuGetProcAddress") ||
        imports_any(object->symbols, "cudaGetDriverEntryPoint"))
        return true;
    return can_look_up(object) &&
           (find_string(object, "cuGetProcAddress_v2") || find_string(object, "cuGetProcAddress"));
}

/* The driver is asked for a name without its suffix. */
static uint64_t find_name_for_driver(const struct object *object, const char *name,
                                     struct arena *arena)
{
    if (!starts_with(name, "cu") || !isupper((unsigned char)name[2]) || !can_ask_driver(object))
        return 0;
    uint64_t address = find_string(object, name);
    return address ? address : find_string(object, arena_copy(arena, name, strcspn(name, "_")));
}

bool asks_driver_for(const struct object *object, const char *name, struct arena *arena)
{
    return find_name_for_driver(object, name, arena);
}

void find_runtime_lookup(struct call_search *search)
{
    const struct object *object = search->object;
    const char *name = arena_copy(search->arena, search->name, strcspn(search->name, "@"));
    uint64_t address = find_name_for_driver(object, name, search->arena);
    search->result.by_proc_address = address;
    if (!address && *name && can_look_up(object))
        address = find_string(object, name);
    if (address)
        add_site(search, ELTOOL_RUNTIME_LOOKUP, address);
}
