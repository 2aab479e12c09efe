/* From addresses to bytes of the file. */
#include "elf/object.h"

const Elf64_Phdr *object_segment(const struct object *object, uint32_t type)
{
    for (size_t i = object->segments.count; i--;)
        if (object->segments.items[i].p_type == type)
            return &object->segments.items[i];
    return NULL;
}

/* A later segment is mapped over an earlier one. */
const Elf64_Phdr *segment_holding(const struct object *object, uint64_t address)
{
    for (size_t i = object->segments.count; i--;) {
        const Elf64_Phdr *segment = &object->segments.items[i];
        if (segment->p_type == PT_LOAD && within(address, segment->p_vaddr, segment->p_memsz))
            return segment;
    }
    return NULL;
}

bool object_locate(const struct object *object, uint64_t address, uint64_t *offset, uint64_t *left)
{
    const Elf64_Phdr *segment = segment_holding(object, address);
    if (!segment || !within(address, segment->p_vaddr, segment->p_filesz) ||
        !fits(segment->p_offset, segment->p_filesz, object->size))
        return false;
    *offset = segment->p_offset + (address - segment->p_vaddr);
    *left = segment->p_filesz - (address - segment->p_vaddr);
    return true;
}

struct span object_bytes_at(const struct object *object, uint64_t address)
{
    struct span bytes = {0};
    uint64_t offset, left;
    if (object_locate(object, address, &offset, &left))
        span_slice(object->image, offset, left, &bytes);
    return bytes;
}

int64_t object_stored_value(const struct object *object, uint64_t address, unsigned size)
{
    struct span bytes = object_bytes_at(object, address);
    if (bytes.size < size || size < 4)
        return 0;
    uint64_t value = load_sized(bytes.data, size, object->swapped);
    return size == 8 ? (int64_t)value : (int32_t)value;
}

bool object_wants_executable_stack(const struct object *object)
{
    const Elf64_Phdr *stack = object_segment(object, PT_GNU_STACK);
    if (stack)
        return stack->p_flags & PF_X;
    return object->machine && object->machine->stack_executable_by_default;
}
