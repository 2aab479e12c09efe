/* The index of the unwind tables, which leads to .eh_frame without section headers. */
#include <sys/param.h>

#include "elf/object.h"

enum {
    INDEX_VERSION = 1,
    RELATIVE_32 = 0x1b, /* how every linker encodes the pointer to the records */
    UNSIGNED_32 = 0x03,
    FROM_INDEX_32 = 0x3b,
    POINTER_OFFSET = 4,
    COUNT_OFFSET = 8,
    TABLE_OFFSET = 12,
    ENTRY_SIZE = 8
};

static uint64_t signed_at(const struct object *object, const struct unwind_index *index, size_t at)
{
    return (uint64_t)(int32_t)load32(index->bytes.data + at, object->swapped);
}

struct unwind_index object_unwind_index(const struct object *object)
{
    const Elf64_Phdr *segment = object_segment(object, PT_GNU_EH_FRAME);
    struct span bytes = segment ? object_bytes_at(object, segment->p_vaddr) : (struct span){0};
    if (bytes.size < COUNT_OFFSET || bytes.data[0] != INDEX_VERSION || bytes.data[1] != RELATIVE_32)
        return (struct unwind_index){0};
    struct unwind_index index = {.address = segment->p_vaddr, .bytes = bytes};
    if (bytes.size >= TABLE_OFFSET && bytes.data[2] == UNSIGNED_32 &&
        bytes.data[3] == FROM_INDEX_32)
        index.count = MIN(load32(bytes.data + COUNT_OFFSET, object->swapped),
                          (bytes.size - TABLE_OFFSET) / ENTRY_SIZE);
    return index;
}

uint64_t unwind_start(const struct object *object, const struct unwind_index *index, size_t entry)
{
    return index->address + signed_at(object, index, TABLE_OFFSET + entry * ENTRY_SIZE);
}

uint64_t object_unwind_records(const struct object *object)
{
    struct unwind_index index = object_unwind_index(object);
    if (!index.bytes.size)
        return 0;
    uint64_t address = index.address + POINTER_OFFSET + signed_at(object, &index, POINTER_OFFSET);
    /* Each record starts with its length, and an empty one is the end. */
    struct span records = object_bytes_at(object, address);
    for (uint64_t at = 0, length; fits(at, 4, records.size); at += 4 + length)
        if (!(length = load32(records.data + at, object->swapped)))
            return address;
    return 0;
}
