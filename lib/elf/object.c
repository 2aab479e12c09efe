/* Opening a file: its headers, and what kind of file it is. */
#include <ar.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "elf/reader.h"

enum {
    MOST_SEGMENTS = 2048
}; /* the kernel refuses a program with more */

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

/* Asked when libelf has failed: its error numbers are private, and the file may be sound. */
static bool libelf_had_memory(const struct object *object, struct eltool_error *error)
{
    return errno != ENOMEM || fail_memory(error, object->path);
}

static bool truncated(const struct object *object, uint64_t wanted, struct eltool_error *error)
{
    return malformed(error, object,
                     "is truncated: it has %" PRIu64 " bytes of at least %" PRIu64
                     "; copy or download it again",
                     object->size, wanted);
}

static bool read_header(struct object *object, struct span start, struct eltool_error *error)
{
    object->word = start.size > EI_CLASS && start.data[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    size_t size = object->word == 4 ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
    if (start.size < size)
        return truncated(object, size, error);
    Elf *elf = view_of((struct span){start.data, size});
    bool known = elf && gelf_getehdr(elf, &object->header);
    elf_end(elf);
    if (!known)
        return libelf_had_memory(object, error) &&
               malformed(error, object,
                         "cannot be analysed: its ELF class, byte order or version is invalid");
    object->swapped = object->header.e_ident[EI_DATA] != HOST_BYTE_ORDER;
    object->machine = machine_of(&object->header);
    return true;
}

static bool read_segments(struct reader *reader, struct span start, struct eltool_error *error)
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
        return truncated(object, MAX(header->e_phoff, header->e_phoff + size), error);
    if (!fits(header->e_phoff, size, start.size)) {
        if (!object_map(object, error))
            return false;
        start = object->image;
    }

    Elf *elf = view_of(start);
    object->segments.items = arena_new(&object->arena, Elf64_Phdr, header->e_phnum);
    size_t count = 0;
    while (object->segments.items && count < header->e_phnum &&
           gelf_getphdr(elf, (int)count, &object->segments.items[count]))
        count++;
    elf_end(elf);
    object->segments.count = count;
    if (!arena_held(&object->arena, object->path, error))
        return false;
    return count == header->e_phnum ||
           (libelf_had_memory(object, error) &&
            malformed_at(error, object, header->e_phoff, "its program headers cannot be read"));
}

/* The end of the file's last loaded byte, which saturates. */
static uint64_t loaded_size(const struct object *object)
{
    uint64_t size = 0, end;
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && segment->p_filesz)
            size = __builtin_add_overflow(segment->p_offset, segment->p_filesz, &end)
                       ? UINT64_MAX
                       : MAX(size, end);
    return size;
}

/* objcopy --only-keep-debug empties the segments and keeps their addresses. */
static bool segments_are_hollow(const struct object *object)
{
    const Elf64_Phdr *dynamic = object_segment(object, PT_DYNAMIC);
    const Elf64_Phdr *code = segment_holding(object, object->header.e_entry);
    if (dynamic)
        return !dynamic->p_filesz;
    return code && object->header.e_entry - code->p_vaddr >= code->p_filesz;
}

/* eu-strip leaves the program headers as they were, so only the sections tell. */
static bool sections_are_hollow(struct object *object)
{
    struct eltool_error ignored;
    if (!object_read_sections(object, &ignored))
        return false;
    list_each (section, object->sections)
        if (section->header.sh_type == SHT_NOBITS &&
            (section->header.sh_flags & SHF_EXECINSTR || same_text(section->name, ".dynamic")))
            return true;
    return false;
}

static enum eltool_kind loadable_kind(const struct object *object)
{
    bool program = object->header.e_type == ET_EXEC || object->dynamic.flags_1 & DF_1_PIE;
    /* Older linkers set no DF_1_PIE. A library that can also be run, like libc, has a SONAME. */
    if (object->interpreter)
        return program || !object->dynamic.soname ? ELTOOL_KIND_PROGRAM : ELTOOL_KIND_LIBRARY;
    if (program)
        return object->dynamic.needs.count ? ELTOOL_KIND_PROGRAM : ELTOOL_KIND_STATIC_PROGRAM;
    return ELTOOL_KIND_LIBRARY;
}

static bool read_interpreter(struct reader *reader, struct eltool_error *error)
{
    struct object *object = reader->object;
    list_each (segment, object->segments) {
        if (segment->p_type != PT_INTERP)
            continue;
        object->interpreter = reader_string(reader, segment->p_offset, segment->p_filesz);
        return object->interpreter ||
               malformed_at(error, object, segment->p_offset, "its interpreter's name has no end");
    }
    return true;
}

/* Damage to one table is kept with it, so that the others can still be asked about. */
static void read_tables(struct reader *reader)
{
    struct object *object = reader->object;
    struct eltool_error damage;
    read_notes(reader);
    if (!read_interpreter(reader, &damage) || !read_dynamic(reader, &damage))
        object->dynamic.damage = keep_error(&object->arena, &damage);
    else if (!read_versions(reader, &damage))
        object->versions.damage = keep_error(&object->arena, &damage);
}

static bool read_loadable(struct reader *reader, struct span start, struct eltool_error *error)
{
    struct object *object = reader->object;
    if (!read_segments(reader, start, error))
        return false;
    object->kind = ELTOOL_KIND_DEBUG_INFO;
    if (segments_are_hollow(object))
        return true;
    if (loaded_size(object) > object->size)
        return sections_are_hollow(object) || truncated(object, loaded_size(object), error);
    read_tables(reader);
    bool suspect = object->dynamic.damage.status || !object->dynamic.strings_size;
    if (suspect && sections_are_hollow(object))
        object->dynamic = (struct dynamic){0};
    else
        object->kind = loadable_kind(object);
    return true;
}

static bool has_magic(struct span start, const char *magic)
{
    return start.size >= strlen(magic) && !memcmp(start.data, magic, strlen(magic));
}

static bool read_contents(struct reader *reader, struct span start, struct eltool_error *error)
{
    struct object *object = reader->object;
    if (has_magic(start, ARMAG)) {
        object->kind = ELTOOL_KIND_ARCHIVE;
        return true;
    }
    if (!has_magic(start, ELFMAG)) {
        explain_foreign_file(object->path, start, error);
        return false;
    }
    if (!read_header(object, start, error))
        return false;
    if (object->header.e_type == ET_EXEC || object->header.e_type == ET_DYN)
        return read_loadable(reader, start, error);
    object->kind = object->header.e_type == ET_REL ? ELTOOL_KIND_OBJECT : ELTOOL_KIND_OTHER;
    return true;
}

static struct object *finish_opening(struct object *object, int descriptor, struct head *head,
                                     struct eltool_error *error)
{
    struct reader reader;
    reader_start(&reader, object, descriptor);
    struct span start = {.size = MIN(object->size, WINDOW_SIZE)};
    start.data = start.size ? reader_bytes(&reader, 0, start.size) : NULL;
    if (!start.data)
        start.size = 0;
    if (head && start.size)
        memcpy(head->bytes, start.data, head->size = MIN(start.size, sizeof head->bytes));

    bool sound = read_contents(&reader, start, error);
    if (reader.failure)
        sound = fail_system(error, object->path, reader.failure);
    if (arena_held(&object->arena, object->path, error) && sound)
        return object;
    object_close(object);
    return NULL;
}

static struct object *new_object(const char *path, uint64_t size, struct eltool_error *error)
{
    struct object *object = arena_bootstrap(sizeof *object);
    if (!object) {
        set_system_error(error, path, ENOMEM);
        return NULL;
    }
    object->path = arena_text(&object->arena, path);
    object->size = size;
    return object;
}

struct object *object_open(const char *path, const struct stat *status, struct head *head,
                           struct eltool_error *error)
{
    int descriptor = open_regular(path, status, error);
    if (descriptor < 0)
        return NULL;
    struct object *object = new_object(path, (uint64_t)status->st_size, error);
    if (object) {
        object->id = file_id_of(status);
        object = finish_opening(object, descriptor, head, error);
    }
    close(descriptor);
    return object;
}

struct object *object_borrow(const char *name, struct span image, struct eltool_error *error)
{
    struct object *object = new_object(name, image.size, error);
    if (!object)
        return NULL;
    object->image = image;
    object->borrows_image = true;
    return finish_opening(object, -1, NULL, error);
}

void object_close(struct object *object)
{
    if (!object)
        return;
    elf_end(object->elf);
    if (!object->borrows_image)
        unmap_file(object->image);
    arena_release(&object->arena);
}

/* No descriptor is kept, so that any number of objects can be open. */
int object_reopen(const struct object *object, struct eltool_error *error)
{
    struct stat status;
    if (stat(object->path, &status) != 0)
        set_system_error(error, object->path, errno);
    else if (!same_file(file_id_of(&status), object->id) ||
             (uint64_t)status.st_size != object->size)
        set_error(error, ELTOOL_SYSTEM, object->path, ELTOOL_NO_OFFSET,
                  "changed while it was being read; try again");
    else
        return open_regular(object->path, &status, error);
    return -1;
}

bool object_map(struct object *object, struct eltool_error *error)
{
    if (object->image.data)
        return true;
    int descriptor = object_reopen(object, error);
    if (descriptor < 0)
        return false;
    bool mapped = map_descriptor(descriptor, object->size, object->path, &object->image, error);
    close(descriptor);
    return mapped;
}

Elf *object_elf(struct object *object, struct eltool_error *error)
{
    if (!object->elf && object_map(object, error) && !(object->elf = view_of(object->image)) &&
        libelf_had_memory(object, error))
        set_error(error, ELTOOL_MALFORMED, object->path, ELTOOL_NO_OFFSET, "%s", elf_errmsg(-1));
    return object->elf;
}

bool object_is_loadable(const struct object *object, struct eltool_error *error)
{
    static const char *const instead[] = {
        [ELTOOL_KIND_OBJECT] = "is an object file, which is linked and never loaded",
        [ELTOOL_KIND_ARCHIVE] = "is a static archive, which is linked and never loaded",
        [ELTOOL_KIND_DEBUG_INFO] = "holds only debug information, and no dynamic tables",
        [ELTOOL_KIND_OTHER] = "is a core dump or another ELF file that is never loaded",
    };
    if (instead[object->kind])
        return fail(error, ELTOOL_WRONG_KIND, object->path,
                    "%s; name a program or a shared library", instead[object->kind]);
    return no_kept_error(&object->dynamic.damage, object->path, error);
}
