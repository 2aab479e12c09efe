/* The notes that bear on loading. A loader passes over a damaged note, as does this code. */
#include <sys/param.h>

#include "base/lazy.h"
#include "elf/reader.h"

enum {
    MOST_NOTES = 4096,
    NOTE_HEADER = sizeof(Elf64_Nhdr),
    OWNER_SIZE = 4,
    NOTE_SYSTEM = 1,
    NOTE_GO_BUILD_ID = 4
};

#define PROPERTY_NEEDED 0xb0008000U
#define PROPERTY_X86_ISA_NEEDED 0xc0008002U

static void read_properties(struct reader *reader, uint64_t offset, size_t size)
{
    struct object *object = reader->object;
    const unsigned char *bytes = reader_bytes(reader, offset, size);
    bool x86 = object->header.e_machine == EM_X86_64 || object->header.e_machine == EM_386;
    bool aarch64 = object->header.e_machine == EM_AARCH64;
    for (uint64_t at = 0; bytes && fits(at, 12, size);) {
        uint32_t type = load32(bytes + at, object->swapped);
        uint32_t value = load32(bytes + at + 8, object->swapped);
        if (type == PROPERTY_NEEDED)
            object->notes.needs_indirect_access = value & 1;
        if (x86 && type == PROPERTY_X86_ISA_NEEDED)
            object->notes.x86_isa_needed = value;
        if ((x86 && type == GNU_PROPERTY_X86_FEATURE_1_AND) ||
            (aarch64 && type == GNU_PROPERTY_AARCH64_FEATURE_1_AND))
            object->notes.features = value;
        at += 8 + round_up(load32(bytes + at + 4, object->swapped), object->word);
    }
}

static void read_note(struct reader *reader, const char *owner, uint32_t type, uint64_t offset,
                      uint64_t size)
{
    static const char *const systems[] = {"Android", "FreeBSD", "NetBSD", "OpenBSD", "DragonFly"};
    struct object *object = reader->object;
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (type == NOTE_SYSTEM && !strncmp(owner, systems[i], OWNER_SIZE))
            object->notes.system = systems[i];
    if (same_text(owner, "GNU") && type == NT_GNU_PROPERTY_TYPE_0)
        read_properties(reader, offset, MIN(size, WINDOW_SIZE));
    object->notes.has_abi_tag |= same_text(owner, "GNU") && type == NT_GNU_ABI_TAG;
    if (same_text(owner, "Go") && type == NOTE_GO_BUILD_ID)
        object->notes.go = true;
    if (same_text(owner, "FDO") && type == NOTE_DLOPEN) {
        const char *text = reader_string(reader, offset, size);
        if (text)
            list_add(&object->arena, &object->notes.dlopen, text);
    }
}

static void read_segment(struct reader *reader, const Elf64_Phdr *segment, unsigned *count)
{
    bool swapped = reader->object->swapped;
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    for (uint64_t at = 0; fits(at, NOTE_HEADER, segment->p_filesz) && ++*count < MOST_NOTES;) {
        const unsigned char *bytes =
            reader_bytes(reader, segment->p_offset + at, NOTE_HEADER + OWNER_SIZE);
        if (!bytes)
            return;
        uint64_t owner_size = load32(bytes, swapped), size = load32(bytes + 4, swapped);
        uint64_t contents = round_up(at + NOTE_HEADER + owner_size, alignment);
        if (!fits(contents, size, segment->p_filesz))
            return;
        char owner[OWNER_SIZE + 1] = {0};
        memcpy(owner, bytes + NOTE_HEADER, MIN(owner_size, OWNER_SIZE));
        read_note(reader, owner, load32(bytes + 8, swapped), segment->p_offset + contents, size);
        at = round_up(contents + size, alignment);
    }
}

void read_notes(struct reader *reader)
{
    unsigned count = 0;
    list_each (segment, reader->object->segments)
        if (segment->p_type == PT_NOTE)
            read_segment(reader, segment, &count);
}
