/*
 * A fat binary is a container of entries, each with a header and then a cubin, PTX or LTO IR.
 * NVIDIA does not publish the format. The tests compare what is read here with what nvcc was asked
 * for.
 */
#include "hardware/fatbin.h"

#include <errno.h>
#include <sys/param.h>

#include "hardware/pointers.h"

#define CONTAINER_MAGIC 0xba55ed50U
#define WRAPPER_MAGIC 0x466243b1U

enum {
    CONTAINER_HEADER_SIZE = 6, /* offsets in a container's header */
    CONTAINER_LENGTH = 8,
    LEAST_CONTAINER_HEADER = 16,

    ENTRY_HEADER_SIZE = 4, /* offsets in an entry's header */
    ENTRY_PAYLOAD_SIZE = 8,
    ENTRY_MINOR = 24,
    ENTRY_MAJOR = 26,
    ENTRY_ARCHITECTURE = 28,
    ENTRY_FLAGS = 40,
    ENTRY_FULL_SIZE = 56,
    LEAST_ENTRY_HEADER = 48,
    USUAL_ENTRY_HEADER = 64,

    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,

    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ARCHITECTURE_ONLY = 0x100000,
    FLAG_FAMILY_ONLY = 0x200000,

    WRAPPER_POINTER = 8,
    WRAPPER_SIZE = 24,
    ALIGNMENT = 8,
    MOST_ARCHITECTURE = 999,

    /* Sizes between the largest entry without a kernel, and the smallest with an empty kernel. */
    EMPTY_PTX = 80,
    EMPTY_CUBIN = 2048,
    EMPTY_CUBIN_FROM_SM_100 = 3072,
    LARGEST_SEARCHED = 8192
};

struct fatbin_reader {
    struct object *object;
    struct extent extent; /* not for a member of an archive */
    eltool_gpu_code_visitor *visit;
    void *data;
    struct eltool_error *error;
    const char *section;
    size_t containers;
    uint64_t room; /* that all further containers may take, however their places overlap */
};

/* Through the mapping, the headers of a large library would bring hundreds of megabytes into
 * memory. */
static bool read_at(struct fatbin_reader *reader, uint64_t offset, unsigned char *bytes,
                    size_t size)
{
    struct object *object = reader->object;
    if (!fits(offset, size, object->size))
        return malformed_at(reader->error, object, offset, "a fat binary is cut short");
    if (!object->file.fs)
        return memcpy(bytes, object->image.data + offset, size);
    ssize_t got = extent_read(reader->extent, bytes, size, offset);
    return got == (ssize_t)size || fail_system(reader->error, object->path, got < 0 ? errno : EIO);
}

/* nvcc adds entries without kernels for each source that has none, and when it links. */
static bool find_kernels(struct fatbin_reader *reader, struct eltool_gpu_code *code,
                         uint64_t payload, uint64_t full_size)
{
    unsigned char bytes[LARGEST_SEARCHED];
    bool is_ptx = code->kind == ELTOOL_GPU_PTX;
    const char *mark = is_ptx ? "{" : ".text.";
    if (code->compression || code->size > sizeof bytes || code->kind == ELTOOL_GPU_LTO) {
        code->has_kernels = full_size > (is_ptx                    ? EMPTY_PTX
                                         : code->capability >= 100 ? EMPTY_CUBIN_FROM_SM_100
                                                                   : EMPTY_CUBIN);
        return true;
    }
    if (!read_at(reader, payload, bytes, (size_t)code->size))
        return false;
    code->has_kernels = memmem(bytes, (size_t)code->size, mark, strlen(mark));
    return true;
}

/* Moves past the entry. An entry of an unknown kind is passed over, as the driver does. */
static bool read_entry(struct fatbin_reader *reader, uint64_t *offset, uint64_t end)
{
    unsigned char header[USUAL_ENTRY_HEADER] = {0};
    uint64_t start = *offset;
    if (!read_at(reader, start, header, (size_t)MIN(sizeof header, end - start)))
        return false;
    uint64_t header_size = load32(header + ENTRY_HEADER_SIZE, reader->object->swapped),
             size = load64(header + ENTRY_PAYLOAD_SIZE, reader->object->swapped),
             flags = load64(header + ENTRY_FLAGS, reader->object->swapped);
    unsigned kind = load16(header, reader->object->swapped),
             capability = load32(header + ENTRY_ARCHITECTURE, reader->object->swapped);
    if (header_size < LEAST_ENTRY_HEADER || !fits(start, header_size, end) ||
        !fits(start + header_size, size, end))
        return malformed_at(reader->error, reader->object, start,
                            "an entry of a fat binary does not fit into its container");
    *offset = start + header_size + size;
    if (kind != KIND_PTX && kind != KIND_CUBIN && kind != KIND_LTO)
        return true;
    if (capability > MOST_ARCHITECTURE)
        return malformed_at(reader->error, reader->object, start,
                            "an entry of a fat binary is for the architecture %u", capability);
    struct eltool_gpu_code code = {
        .section = reader->section,
        .container = reader->containers,
        .kind = kind == KIND_PTX     ? ELTOOL_GPU_PTX
                : kind == KIND_CUBIN ? ELTOOL_GPU_CUBIN
                                     : ELTOOL_GPU_LTO,
        .capability = capability,
        .suffix = flags & FLAG_ARCHITECTURE_ONLY ? "a"
                  : flags & FLAG_FAMILY_ONLY     ? "f"
                                                 : "",
        .ptx_version = kind == KIND_PTX
                           ? 10U * load16(header + ENTRY_MAJOR, reader->object->swapped) +
                                 MIN(load16(header + ENTRY_MINOR, reader->object->swapped), 9U)
                           : 0,
        .compression = flags & FLAG_ZSTD  ? "zstd"
                       : flags & FLAG_LZ4 ? "lz4"
                                          : NULL,
        .size = size};
    bool has_full_size = code.compression && header_size >= USUAL_ENTRY_HEADER;
    if (!find_kernels(reader, &code, start + header_size,
                      has_full_size ? load64(header + ENTRY_FULL_SIZE, reader->object->swapped)
                                    : size))
        return false;
    reader->visit(&code, reader->data);
    return true;
}

/* Moves past the container, or past the zeros that align the next. */
static bool read_container(struct fatbin_reader *reader, uint64_t *offset, uint64_t limit)
{
    unsigned char header[LEAST_CONTAINER_HEADER] = {0};
    bool swapped = reader->object->swapped;
    uint64_t start = *offset;
    if (!read_at(reader, start, header, (size_t)MIN(sizeof header, limit - start)))
        return false;
    uint64_t header_size = load16(header + CONTAINER_HEADER_SIZE, swapped),
             length = load64(header + CONTAINER_LENGTH, swapped);
    bool is_padding = !load64(header, false);
    if (!is_padding && load32(header, swapped) != CONTAINER_MAGIC)
        return malformed_at(reader->error, reader->object, start,
                            "a fat binary lacks its magic number");
    if (!is_padding && (header_size < sizeof header || !fits(start, header_size, limit) ||
                        !fits(start + header_size, length, limit)))
        return malformed_at(reader->error, reader->object, start,
                            "a fat binary is longer than the room for it");
    uint64_t end = is_padding ? start + ALIGNMENT : start + header_size + length;
    if (__builtin_sub_overflow(reader->room, end - start, &reader->room))
        return malformed_at(reader->error, reader->object, start, "its fat binaries overlap");
    *offset = end;
    reader->containers += !is_padding;
    for (uint64_t at = start + header_size; !is_padding && at < end;)
        if (!read_entry(reader, &at, end))
            return false;
    return true;
}

/* ---- Where the containers are ---- */

static bool is_fatbin_section(const struct section *section)
{
    return section->header.sh_type == SHT_PROGBITS &&
           is_word_of(".nv_fatbin __nv_relfatbin", section->name);
}

static bool read_sections(struct fatbin_reader *reader)
{
    struct span bytes;
    list_each (section, reader->object->sections) {
        if (!is_fatbin_section(section))
            continue;
        if (!section_bytes(reader->object, section, &bytes, reader->error))
            return false;
        reader->section = section->name;
        uint64_t start = section->header.sh_offset, end = start + bytes.size;
        for (uint64_t at = start; at < end; at = start + round_up(at - start, ALIGNMENT))
            if (!read_container(reader, &at, end))
                return false;
    }
    return true;
}

/* The runtime is handed each container through a wrapper, which is in the data since it has a
 * pointer. */
static pointer_list find_wrappers(const struct object *object, struct arena *arena)
{
    pointer_list pointers = {0};
    uint64_t room = object->size;
    list_each (segment, object->segments) {
        struct span bytes;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) ||
            __builtin_sub_overflow(room, segment->p_filesz, &room) ||
            !span_slice(object->image, segment->p_offset, segment->p_filesz, &bytes))
            continue;
        for (uint64_t at = -segment->p_vaddr % ALIGNMENT; fits(at, WRAPPER_SIZE, bytes.size);
             at += ALIGNMENT) {
            uint32_t version = load32(bytes.data + at + sizeof(uint32_t), object->swapped);
            if (load32(bytes.data + at, object->swapped) == WRAPPER_MAGIC &&
                (version == 1 || version == 2))
                list_add(arena, &pointers,
                         (struct pointer){.place = segment->p_vaddr + at + WRAPPER_POINTER});
        }
    }
    return pointers;
}

static bool read_wrapped(struct fatbin_reader *reader, pointer_list pointers)
{
    if (!follow_pointers(reader->object, pointers, reader->error))
        return false;
    list_each (pointer, pointers) {
        uint64_t offset, left;
        if (pointer->target && object_locate(reader->object, pointer->target, &offset, &left) &&
            !read_container(reader, &offset, offset + left))
            return false;
    }
    return true;
}

bool each_gpu_code(struct object *object, eltool_gpu_code_visitor *visit, void *data,
                   struct eltool_error *error)
{
    struct fatbin_reader reader = {object, .visit = visit, .data = data, .error = error,
                                   .room = object->size};
    struct arena arena = {0};
    if (object->word != sizeof(uint64_t))
        return true;
    if (!object_read_sections(object, error))
        return false;
    pointer_list wrappers =
        object->section_names.size ? (pointer_list){0} : find_wrappers(object, &arena);
    bool has_code = wrappers.count, is_read = arena_held(&arena, object->path, error);
    list_each (section, object->sections)
        has_code |= is_fatbin_section(section);
    if (is_read && has_code &&
        (is_read = !object->file.fs || file_open_whole(&object->file, &reader.extent, error))) {
        is_read = wrappers.count ? read_wrapped(&reader, wrappers) : read_sections(&reader);
        if (object->file.fs)
            file_close(reader.extent);
    }
    arena_release(&arena);
    return is_read;
}
