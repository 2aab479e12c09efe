/* Reading a file as a process has mapped it, although it may be gone from the disk. */
#include <inttypes.h>
#include <sys/param.h>

#include "elf/relocs.h"
#include "fs/folder.h"
#include "system/running.h"

enum {
    LARGEST_COPY = INT32_MAX
};

static bool is_mapped_file(const struct root *root, const char *path, const struct mapping *mapping,
                           struct found *found)
{
    return !mapping->is_deleted && !root_find(root, path, found) &&
           found->file.status.id.words[1] == mapping->inode;
}

static void find_bias(struct mapped_object *mapped, const struct object *object)
{
    const Elf64_Phdr *table = object_segment(object, PT_DYNAMIC);
    if (table && mapped->dynamic)
        mapped->bias = mapped->dynamic - table->p_vaddr;
}

/* A file that is mapped at once can come to no harm if it is replaced or the process ends. */
static bool read_file(struct arena *arena, struct mapped_object *object, struct file file)
{
    struct eltool_error error = {0};
    file.path = object->path;
    if (read_binary(&object->binary, &file, arena, &error) &&
        object_map(object->binary.object, &error)) {
        find_bias(object, object->binary.object);
        return true;
    }
    keep_lack_of_memory(arena, &error);
    object_close(object->binary.object);
    object->binary = (struct binary){0};
    return false;
}

static bool read_through_link(struct arena *arena, struct mapped_object *object, const char *link)
{
    struct file file = {.fs = machine_fs, .fs_path = link};
    return !machine_fs->look_up(machine_fs, link, &file.status) &&
           file.status.id.words[1] == object->mapping->inode && read_file(arena, object, file);
}

/* ---- From memory, for whoever may read the process but may not follow its map_files ---- */

/* Code has no tables, unless its segment starts with the headers. */
static bool holds_tables(const struct mapping *mapping, const struct mapping *of_file)
{
    return mapping->inode == of_file->inode && same_text(mapping->path, of_file->path) &&
           mapping->is_readable && (!mapping->is_executable || !mapping->offset);
}

/* On most machines glibc adds the load bias to these entries, in place. */
static void restore_dynamic_table(unsigned char *image, const struct object *object, uint64_t bias)
{
    static const uint64_t tags[] = {DT_HASH, DT_GNU_HASH, DT_STRTAB, DT_SYMTAB, DT_VERSYM,
                                    DT_REL,  DT_RELA,     TAG_RELR,  DT_JMPREL, DT_PLTGOT};
    const Elf64_Phdr *table = object_segment(object, PT_DYNAMIC);
    size_t word = object->word;
    if (!table || !fits(table->p_offset, table->p_filesz, object->size))
        return;
    for (uint64_t at = 0; at + 2 * word <= table->p_filesz; at += 2 * word) {
        unsigned char *entry = image + table->p_offset + at;
        uint64_t wide = object_word(object, entry + word) - bias;
        uint32_t narrow = (uint32_t)wide;
        for (size_t i = 0; i < COUNT_OF(tags); i++)
            if (object_word(object, entry) == tags[i] && segment_holding(object, wide))
                memcpy(entry + word, word == sizeof wide ? (void *)&wide : &narrow, word);
    }
}

/* Two segments may share a page of the file. The earlier is copied last, being the less written. */
static bool copy_from_memory(const struct procfs *procfs, struct arena *arena,
                             struct mapped_object *object, struct eltool_error *error)
{
    uint64_t size = 0;
    list_each (mapping, procfs->mappings)
        if (holds_tables(mapping, object->mapping))
            size = MAX(size, MIN(mapping->offset, LARGEST_COPY) + (mapping->end - mapping->start));
    if (size > LARGEST_COPY)
        return fail(error, ELTOOL_LIMIT, object->path,
                    "is too large to be copied from the process's memory; root need not copy it");
    unsigned char *image = arena_alloc(arena, size + 1, 1);
    if (!image)
        return fail_memory(error, object->path);
    for (const struct mapping *each = procfs->mappings.items + procfs->mappings.count;
         each-- > procfs->mappings.items;)
        if (holds_tables(each, object->mapping) &&
            !read_memory(procfs, each->start, image + each->offset, each->end - each->start, error))
            return false;
    struct object *relocated = object_borrow(object->path, (struct span){image, size}, error);
    if (!relocated)
        return false;
    find_bias(object, relocated);
    restore_dynamic_table(image, relocated, object->bias);
    object_close(relocated);
    object->is_from_memory = true;
    object->binary =
        (struct binary){.id = {{UINT64_MAX, object->mapping->start}},
                        .object = object_borrow(object->path, (struct span){image, size}, error)};
    return object->binary.object;
}

/*
 * A file that has not been deleted is stale if its name has come to lead elsewhere. If the
 * kernel's path does not lead to the file either, the process sees mounts that cannot be seen here.
 */
bool read_mapped_file(const struct procfs *procfs, struct arena *arena, const struct root *root,
                      struct mapped_object *object, struct eltool_error *error)
{
    const struct mapping *mapping = object->mapping;
    struct found found;
    bool has_name = !root_find(root, object->path, &found);
    bool is_current = is_mapped_file(root, object->path, mapping, &found);
    bool is_on_disk =
        is_current ||
        is_mapped_file(root, path_from_here(arena, procfs->view, mapping->path), mapping, &found);
    if (is_current || (!is_on_disk && !mapping->is_deleted))
        object->state = ELTOOL_STATE_CURRENT;
    else
        object->state = has_name ? ELTOOL_STATE_REPLACED : ELTOOL_STATE_DELETED;
    return (is_on_disk && read_file(arena, object, found.file)) ||
           read_through_link(arena, object,
                             arena_printf(arena, "%s/map_files/%" PRIx64 "-%" PRIx64,
                                          procfs->folder, mapping->start, mapping->end)) ||
           read_through_link(arena, object, arena_join(arena, procfs->folder, "/", "exe")) ||
           copy_from_memory(procfs, arena, object, error);
}
