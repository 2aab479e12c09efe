/* The whole file in memory, and from addresses to its bytes. */
#include "elf/object.h"

enum {
    SMALL_FILE = 120 * 1024 /* malloc would map a larger block itself */
};

static bool read_whole(struct object *object, struct eltool_error *error)
{
    unsigned char *bytes = arena_alloc(&object->arena, object->size, 1);
    if (!bytes)
        return fail_memory(error, object->path);
    if (!file_read_all(&object->file, bytes, error))
        return false;
    object->image = (struct span){bytes, object->size};
    return true;
}

bool object_map(struct object *object, struct eltool_error *error)
{
    if (object->image.data)
        return true;
    /* The end of a mapping interrupts all other threads, which costs more than a read. */
    if (object->short_lived && object->size <= SMALL_FILE)
        return read_whole(object, error);
    object->is_mapped = file_map(&object->file, &object->image, error);
    return object->is_mapped;
}

bool object_is_intact(const struct object *object, struct eltool_error *error)
{
    return !object->is_mapped || file_is_intact(&object->file, error);
}

const Elf64_Phdr *object_segment(const struct object *object, uint32_t type)
{
    for (size_t i = object->segments.count; i--;)
        if (object->segments.items[i].p_type == type)
            return &object->segments.items[i];
    return NULL;
}

/* A later segment is mapped over an earlier segment. */
const Elf64_Phdr *segment_holding(const struct object *object, uint64_t address)
{
    for (size_t i = object->segments.count; i--;) {
        const Elf64_Phdr *segment = &object->segments.items[i];
        if (segment->p_type == PT_LOAD && within(address, segment->p_vaddr, segment->p_memsz))
            return segment;
    }
    return NULL;
}

/*
 * The end in the file of a segment, and of the segments that continue it in file and memory alike.
 * patchelf puts a new page before a program that is not PIE, and lets a table run on into the old.
 */
static uint64_t end_of_run(const struct object *object, const Elf64_Phdr *first)
{
    const Elf64_Phdr *last = first, *end = object->segments.items + object->segments.count;
    for (const Elf64_Phdr *next = first + 1; next < end; next++) {
        if (next->p_type != PT_LOAD)
            continue;
        bool goes_on = last->p_filesz == last->p_memsz &&
                       next->p_vaddr == last->p_vaddr + last->p_memsz &&
                       next->p_offset == last->p_offset + last->p_filesz;
        if (!goes_on || !(next->p_flags & PF_R) ||
            !fits(next->p_offset, next->p_filesz, object->size))
            break;
        last = next;
    }
    return last->p_offset + last->p_filesz;
}

bool object_locate(const struct object *object, uint64_t address, uint64_t *offset, uint64_t *left)
{
    const Elf64_Phdr *segment = segment_holding(object, address);
    if (!segment || !within(address, segment->p_vaddr, segment->p_filesz) ||
        !fits(segment->p_offset, segment->p_filesz, object->size))
        return false;
    *offset = segment->p_offset + (address - segment->p_vaddr);
    *left = end_of_run(object, segment) - *offset;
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

uint64_t largest_page_for(const struct object *object)
{
    uint64_t bits = 1ULL << 63;
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD)
            bits |=
                (segment->p_vaddr - segment->p_offset) | (segment->p_align ? segment->p_align : 1);
    return bits & -bits;
}
