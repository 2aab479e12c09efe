/* Opening a file, and telling what kind of file it is. */
#include <ar.h>
#include <errno.h>
#include <sys/param.h>

#include "elf/reader.h"
#include "package/container.h"

enum {
    FIRST_READ = 1024 /* holds the headers and notes of nearly every file */
};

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

static bool is_hollow_code(const Elf64_Shdr *section)
{
    return section->sh_type == SHT_NOBITS && section->sh_flags & SHF_EXECINSTR;
}

/* eu-strip leaves the program headers as they were, so only the sections tell. */
static bool sections_are_hollow(struct object *object)
{
    struct eltool_error cause;
    if (!object_read_sections(object, &cause)) {
        object->arena.exhausted |= cause.status == ELTOOL_NO_MEMORY;
        return false;
    }
    list_each (section, object->sections)
        if (is_hollow_code(&section->header) ||
            (section->header.sh_type == SHT_NOBITS && same_text(section->name, ".dynamic")))
            return true;
    return false;
}

/* Spares the usual static program a mapping, whose end interrupts all other threads. */
static bool plainly_has_code(struct reader *reader)
{
    const struct object *object = reader->object;
    size_t count = object->header.e_shnum;
    bool native =
        object->word == 8 && !object->swapped && count && count * sizeof(Elf64_Shdr) <= WINDOW_SIZE;
    const unsigned char *headers =
        native && !object->dynamic.present && !object->dynamic.damage.status
            ? reader_bytes(reader, object->header.e_shoff, count * sizeof(Elf64_Shdr))
            : NULL;
    for (size_t i = 0; headers && i < count; i++) {
        Elf64_Shdr header;
        memcpy(&header, headers + i * sizeof header, sizeof header);
        if (is_hollow_code(&header))
            return false;
    }
    return headers;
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

/* Damage is kept with its table, so that the other tables can still be asked about. */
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
        return sections_are_hollow(object) || truncated(reader, loaded_size(object), error);
    read_tables(reader);
    bool suspect = object->dynamic.damage.status || !object->dynamic.strings_size;
    if (suspect && !plainly_has_code(reader) && sections_are_hollow(object))
        object->dynamic = (struct dynamic){0};
    else
        object->kind = loadable_kind(object);
    return true;
}

static bool read_contents(struct reader *reader, struct span start, struct eltool_error *error)
{
    struct object *object = reader->object;
    if (has_magic(start, ARMAG) && container_of(start) == CONTAINER_NONE) {
        object->kind = ELTOOL_KIND_ARCHIVE;
        return true;
    }
    if (!has_magic(start, ELFMAG)) {
        explain_foreign_file(object->path, start, reader->advice, error);
        return false;
    }
    if (!read_header(reader, start, error))
        return false;
    if (object->header.e_type == ET_EXEC || object->header.e_type == ET_DYN)
        return read_loadable(reader, start, error);
    object->kind = object->header.e_type == ET_REL ? ELTOOL_KIND_OBJECT : ELTOOL_KIND_OTHER;
    return true;
}

static struct object *finish_opening(struct object *object, struct extent extent, struct head *head,
                                     struct advice *advice, struct eltool_error *error)
{
    struct reader reader;
    reader_start(&reader, object, extent, advice);
    struct span start = {.size = MIN(extent.size, FIRST_READ)};
    reader.read_size = FIRST_READ;
    start.data = start.size ? reader_bytes(&reader, 0, start.size) : NULL;
    if (!start.data)
        start.size = 0;
    if (start.size)
        memcpy(head->bytes, start.data, head->size = MIN(start.size, sizeof head->bytes));

    bool sound = read_contents(&reader, start, error);
    if (reader.failure)
        sound = fail_system(error, object->path, reader.failure);
    if (arena_held(&object->arena, object->path, error) && sound)
        return object;
    object_close(object);
    return NULL;
}

static struct object *new_object(const struct file *file, struct eltool_error *error)
{
    struct object *object = arena_bootstrap(sizeof *object);
    if (!object) {
        set_system_error(error, file->path, ENOMEM);
        return NULL;
    }
    object->file = keep_file(&object->arena, file);
    object->path = object->file.path;
    object->size = file->status.size;
    return object;
}

/* No descriptor is kept, so that any number of objects can be open. */
struct object *object_read(const struct file *file, struct head *head, struct advice *advice,
                           struct eltool_error *error)
{
    advice->text[0] = '\0';
    struct extent extent;
    if (!file_open(file, &extent, error))
        return NULL;
    struct object *object = new_object(file, error);
    if (object)
        object = finish_opening(object, extent, head, advice, error);
    file_close(extent);
    return object;
}

struct object *object_open(const struct file *file, struct eltool_error *error)
{
    struct head head;
    struct advice advice;
    struct object *object = object_read(file, &head, &advice, error);
    if (!object)
        add_advice(error, advice.text);
    return object;
}

struct object *object_borrow(const char *name, struct span image, struct eltool_error *error)
{
    struct head head;
    struct advice advice = {0};
    struct object *object = new_object(&(struct file){name, .status.size = image.size}, error);
    if (!object)
        return NULL;
    object->image = image;
    object = finish_opening(object, (struct extent){-1, .size = image.size}, &head, &advice, error);
    if (!object)
        add_advice(error, advice.text);
    return object;
}

void object_close(struct object *object)
{
    if (!object)
        return;
    if (object->elf)
        elf_end(object->elf);
    if (object->is_mapped)
        file_unmap(object->image);
    arena_release(&object->arena);
}

const char *object_other_kind(const struct object *object)
{
    static const char *const instead[] = {
        [ELTOOL_KIND_OBJECT] = "is an object file, which is linked and never loaded",
        [ELTOOL_KIND_ARCHIVE] = "is a static archive, which is linked and never loaded",
        [ELTOOL_KIND_DEBUG_INFO] = "holds only debug information, and no dynamic tables",
        [ELTOOL_KIND_OTHER] = "is a core dump or another ELF file that is never loaded",
    };
    return instead[object->kind];
}

bool object_is_loadable(const struct object *object, struct eltool_error *error)
{
    if (object_other_kind(object))
        return fail(error, ELTOOL_WRONG_KIND, object->path,
                    "%s; name a program or a shared library", object_other_kind(object));
    return no_kept_error(&object->dynamic.damage, object->path, error);
}
