/* Finding .eh_frame without section headers. */
#include "elf/object.h"

enum {
    INDEX_VERSION = 1,
    RELATIVE_32 = 0x1b, /* how every linker encodes the pointer to the records */
    POINTER_OFFSET = 4
};

uint64_t object_unwind_records(const struct object *object)
{
    const Elf64_Phdr *segment = object_segment(object, PT_GNU_EH_FRAME);
    struct span index = segment ? object_bytes_at(object, segment->p_vaddr) : (struct span){0};
    if (index.size < POINTER_OFFSET + 4 || index.data[0] != INDEX_VERSION ||
        index.data[1] != RELATIVE_32)
        return 0;
    uint64_t address = segment->p_vaddr + POINTER_OFFSET +
                       (uint64_t)(int32_t)load32(index.data + POINTER_OFFSET, object->swapped);
    /* Each record starts with its length, and an empty one is the end. */
    struct span records = object_bytes_at(object, address);
    for (uint64_t at = 0, length; fits(at, 4, records.size); at += 4 + length)
        if (!(length = load32(records.data + at, object->swapped)))
            return address;
    return 0;
}
