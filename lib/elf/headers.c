/* The ELF header and the program headers, and libelf's view of a file. */
#include <bsd/string.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>

#include "elf/reader.h"

enum {
    MOST_SEGMENTS = 2048 /* the kernel refuses a program with more */
};

#define HOST_BYTE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB)

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

static Elf *view_of(struct span bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    errno = 0;
    return elf_memory((char *)bytes.data, bytes.size);
}

bool libelf_had_memory(struct object *object, struct eltool_error *error)
{
    object->arena.exhausted |= errno == ENOMEM;
    return arena_held(&object->arena, object->path, error);
}

bool truncated(const struct reader *reader, uint64_t wanted, struct eltool_error *error)
{
    const struct object *object = reader->object;
    strlcpy(reader->advice->text, "copy or download it again", sizeof reader->advice->text);
    return malformed(error, object, "is truncated: it has %" PRIu64 " bytes of at least %" PRIu64,
                     object->size, wanted);
}

/* Headers that are 64-bit and in this machine's order are copied; libelf converts the others. */
static bool is_native(struct span start)
{
    return start.data[EI_CLASS] == ELFCLASS64 && start.data[EI_DATA] == HOST_BYTE_ORDER &&
           start.data[EI_VERSION] == EV_CURRENT;
}

static bool convert_header(struct object *object, struct span bytes)
{
    if (is_native(bytes))
        return memcpy(&object->header, bytes.data, sizeof object->header);
    Elf *elf = view_of(bytes);
    bool known = elf && gelf_getehdr(elf, &object->header);
    elf_end(elf);
    return known;
}

static bool convert_segments(struct object *object, struct span start, Elf64_Phdr *segments)
{
    const Elf64_Ehdr *header = &object->header;
    if (is_native(start))
        return memcpy(segments, start.data + header->e_phoff, header->e_phnum * sizeof *segments);
    Elf *elf = view_of(start);
    int count = 0;
    while (count < header->e_phnum && gelf_getphdr(elf, count, &segments[count]))
        count++;
    elf_end(elf);
    return count == header->e_phnum;
}

bool read_header(struct reader *reader, struct span start, struct eltool_error *error)
{
    struct object *object = reader->object;
    object->word = start.size > EI_CLASS && start.data[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    size_t size = object->word == 4 ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
    if (start.size < size)
        return truncated(reader, size, error);
    if (!convert_header(object, (struct span){start.data, size}))
        return libelf_had_memory(object, error) &&
               malformed(error, object,
                         "cannot be analysed: its ELF class, byte order or version is invalid");
    object->swapped = object->header.e_ident[EI_DATA] != HOST_BYTE_ORDER;
    object->machine = machine_of(&object->header);
    return true;
}

bool read_segments(struct reader *reader, struct span start, struct eltool_error *error)
{
    struct object *object = reader->object;
    const Elf64_Ehdr *header = &object->header;
    uint64_t entry = object->word == 4 ? sizeof(Elf32_Phdr) : sizeof(Elf64_Phdr);
    uint64_t size = header->e_phnum * entry;
    if (!header->e_phnum || header->e_phnum > MOST_SEGMENTS || header->e_phentsize != entry)
        return malformed(error, object,
                         "has %u program headers of %u bytes, which cannot be loaded",
                         header->e_phnum, header->e_phentsize);
    if (!fits(header->e_phoff, size, object->size))
        return truncated(reader, MAX(header->e_phoff, header->e_phoff + size), error);
    if (!fits(header->e_phoff, size, start.size)) {
        if (!object_map(object, error))
            return false;
        start = object->image;
    }
    if (!list_reserve(&object->arena, &object->segments, header->e_phnum))
        return fail_memory(error, object->path);
    if (!convert_segments(object, start, object->segments.items))
        return libelf_had_memory(object, error) &&
               malformed_at(error, object, header->e_phoff,
                            "has program headers that cannot be read");
    object->segments.count = header->e_phnum;
    object->tls = object_segment(object, PT_TLS);
    return true;
}

Elf *object_elf(struct object *object, struct eltool_error *error)
{
    if (!object->elf && object_map(object, error) && !(object->elf = view_of(object->image)) &&
        libelf_had_memory(object, error))
        set_error(error, ELTOOL_MALFORMED, object->path, ELTOOL_NO_OFFSET, "%s", elf_errmsg(-1));
    return object->elf;
}
