/* The entries of PT_DYNAMIC. */
#include <inttypes.h>
#include <sys/param.h>

#include "elf/reader.h"

enum {
    MOST_ENTRIES = 100000,
    USUAL_NEEDS_SIZE = 384
};

/* The GNU tags that matter end in 0xf0 to 0xff, and so fall behind the standard tags. */
static size_t tag_slot(int64_t tag)
{
    return (uint64_t)tag % TAG_SLOTS;
}

/* Of two entries with one tag the loader keeps the last. */
const Elf64_Dyn *dynamic_entry(const struct object *object, int64_t tag)
{
    const struct dynamic *dynamic = &object->dynamic;
    size_t end = dynamic->search_from[tag_slot(tag)];
    for (size_t i = end == UINT8_MAX ? dynamic->entries.count : end; i--;)
        if (dynamic->entries.items[i].d_tag == tag)
            return &dynamic->entries.items[i];
    return NULL;
}

uint64_t dynamic_value(const struct object *object, int64_t tag)
{
    const Elf64_Dyn *entry = dynamic_entry(object, tag);
    return entry ? entry->d_un.d_val : 0;
}

bool object_needs_prefix(const struct object *object, const char *prefix)
{
    list_each (need, object->dynamic.needs)
        if (starts_with(need->value, prefix))
            return true;
    return false;
}

bool object_is_symbolic(const struct object *object)
{
    return object->dynamic.flags & DF_SYMBOLIC || dynamic_entry(object, DT_SYMBOLIC);
}

bool object_binds_now(const struct object *object)
{
    return object->dynamic.flags & DF_BIND_NOW || object->dynamic.flags_1 & DF_1_NOW ||
           dynamic_entry(object, DT_BIND_NOW);
}

bool object_has_text_relocations(const struct object *object)
{
    return object->dynamic.flags & DF_TEXTREL || dynamic_entry(object, DT_TEXTREL);
}

/* Says whether the table ends among these entries. */
static bool add_entries(struct object *object, struct span bytes)
{
    struct dynamic *dynamic = &object->dynamic;
    size_t word = object->word;
    bool swapped = object->swapped;
    for (const unsigned char *at = bytes.data; at < bytes.data + bytes.size; at += 2 * word) {
        Elf64_Dyn entry = {(int64_t)load_sized(at, (unsigned)word, swapped),
                           {load_sized(at + word, (unsigned)word, swapped)}};
        if (entry.d_tag == DT_NULL)
            return true;
        list_add(&object->arena, &dynamic->entries, entry);
        dynamic->search_from[tag_slot(entry.d_tag)] =
            (uint8_t)MIN(dynamic->entries.count, UINT8_MAX);
    }
    return false;
}

/* The loader reads up to DT_NULL, whatever size the segment claims. */
static bool read_entries(struct reader *reader, const Elf64_Phdr *segment,
                         struct eltool_error *error)
{
    struct object *object = reader->object;
    size_t size = 2 * (size_t)object->word;
    uint64_t offset, left;
    if (!object_locate(object, segment->p_vaddr, &offset, &left))
        return malformed(error, object, "PT_DYNAMIC lies outside the loaded part of the file");
    list_reserve(&object->arena, &object->dynamic.entries, MIN(segment->p_filesz / size, 128));
    reader->read_size = MIN(segment->p_filesz, WINDOW_SIZE);
    while (object->dynamic.entries.count < MOST_ENTRIES && !object->arena.exhausted) {
        struct span part = left >= size ? reader_peek(reader, offset, size) : (struct span){0};
        if (!part.data)
            return malformed_at(error, object, offset, "the dynamic table has no end");
        part.size = round_down(MIN(part.size, MIN(left, WINDOW_SIZE)), size);
        if (add_entries(object, part))
            return true;
        offset += part.size;
        left -= part.size;
    }
    return fail(error, ELTOOL_LIMIT, object->path, "has more than %d dynamic entries",
                MOST_ENTRIES);
}

static bool locate_strings(struct object *object, struct eltool_error *error)
{
    struct dynamic *dynamic = &object->dynamic;
    const Elf64_Dyn *table = dynamic_entry(object, DT_STRTAB);
    const Elf64_Dyn *size = dynamic_entry(object, DT_STRSZ);
    if (!table)
        return true;
    if (!object_locate(object, table->d_un.d_ptr, &dynamic->strings_offset, &dynamic->strings_size))
        return malformed(error, object, "DT_STRTAB lies outside the loaded part of the file");
    if (size)
        dynamic->strings_size = MIN(dynamic->strings_size, size->d_un.d_val);
    return true;
}

/* A guess at where the version tables end. A wrong guess costs only another read. */
static uint64_t versions_end(const struct object *object)
{
    uint64_t needed = dynamic_value(object, DT_VERNEED);
    if (needed)
        return needed + USUAL_NEEDS_SIZE;
    return dynamic_value(object, DT_VERDEF) + USUAL_NEEDS_SIZE;
}

static bool copy_last_names(struct reader *reader, uint64_t offset, size_t size)
{
    /* The version tables come soon after, and the same read can fetch them. */
    const struct object *object = reader->object;
    uint64_t start = dynamic_value(object, DT_STRTAB) + (offset - object->dynamic.strings_offset);
    uint64_t reach = versions_end(object) - start;
    reader->read_size = reach <= WINDOW_SIZE ? reach : size;
    const char *bytes = (const char *)reader_bytes(reader, offset, size);
    if (!bytes || bytes[size - 1])
        return false;
    const char *copy = arena_copy(&reader->object->arena, bytes, size - 1);
    if (!reader->object->arena.exhausted)
        reader->names = (struct span){(const unsigned char *)copy, size};
    return reader->names.size;
}

bool copy_dynamic_string(struct reader *reader, uint64_t index, const char **text,
                         struct eltool_error *error)
{
    const struct dynamic *dynamic = &reader->object->dynamic;
    if (index >= dynamic->strings_size)
        return malformed(error, reader->object, "a name at %#" PRIx64 " lies outside DT_STRTAB",
                         index);
    uint64_t offset = dynamic->strings_offset + index, left = dynamic->strings_size - index;
    if (!reader->names.size && left <= WINDOW_SIZE && copy_last_names(reader, offset, left)) {
        reader->first_name = index;
        *text = span_string(reader->names, 0);
    } else {
        *text = reader_string(reader, offset, left);
    }
    return *text || malformed_at(error, reader->object, offset,
                                 "a name has no end, or the library names pass 16 MiB in all");
}

static bool read_named(struct reader *reader, int64_t tag, const char **text,
                       struct eltool_error *error)
{
    const Elf64_Dyn *entry = dynamic_entry(reader->object, tag);
    return !entry || read_dynamic_string(reader, entry->d_un.d_val, text, error);
}

static bool read_needs(struct reader *reader, struct eltool_error *error)
{
    struct dynamic *dynamic = &reader->object->dynamic;
    list_each (entry, dynamic->entries) {
        struct eltool_entry need = {.kind = ELTOOL_ENTRY_NEEDED};
        if (entry->d_tag == DT_FILTER || entry->d_tag == DT_AUXILIARY)
            need.kind = entry->d_tag == DT_FILTER ? ELTOOL_ENTRY_FILTER : ELTOOL_ENTRY_AUXILIARY;
        else if (entry->d_tag != DT_NEEDED)
            continue;
        if (!read_dynamic_string(reader, entry->d_un.d_val, &need.value, error))
            return false;
        list_add(&reader->object->arena, &dynamic->needs, need);
    }
    return true;
}

bool read_dynamic(struct reader *reader, struct eltool_error *error)
{
    struct object *object = reader->object;
    struct dynamic *dynamic = &object->dynamic;
    const Elf64_Phdr *segment = object_segment(object, PT_DYNAMIC);
    if (!segment)
        return true;
    dynamic->present = true;
    if (!read_entries(reader, segment, error) || !locate_strings(object, error))
        return false;
    dynamic->flags = dynamic_value(object, DT_FLAGS);
    dynamic->flags_1 = dynamic_value(object, DT_FLAGS_1);
    return read_needs(reader, error) && read_named(reader, DT_SONAME, &dynamic->soname, error) &&
           read_named(reader, DT_RPATH, &dynamic->rpath, error) &&
           read_named(reader, DT_RUNPATH, &dynamic->runpath, error);
}
