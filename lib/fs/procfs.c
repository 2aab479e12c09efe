#include "fs/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "fs/folder.h"

#define DELETED " (deleted)"

enum {
    LARGEST_ENTRY = 256 << 20,
    KERNEL_THREAD_FLAG = 0x200000,
    FLAGS_AFTER_STATE = 6 /* among the fields of stat */
};

/* The fields follow the command's name, which may hold any character. */
static text_list fields_of_stat(const struct procfs *procfs, struct arena *arena)
{
    char text[1024] = "";
    FILE *stream = fopen(arena_join(arena, procfs->folder, "/", "stat"), "re");
    if (stream) {
        text[fread(text, 1, sizeof text - 1, stream)] = '\0';
        fclose(stream);
    }
    return split_text(arena, strrchr(text, ')'), ") ", false);
}

/* A process without memory refuses in several ways, so its state is asked before the errno value.
 */
bool fail_to_read(const struct procfs *procfs, int failure, struct eltool_error *error)
{
    struct arena scratch = {0};
    text_list fields = fields_of_stat(procfs, &scratch);
    enum eltool_status status = ELTOOL_NOT_FOUND;
    const char *why;
    if (fields.count <= FLAGS_AFTER_STATE) {
        why = procfs->memory < 0 ? "does not exist" : "ended while it was being read";
    } else if (strtoul(fields.items[FLAGS_AFTER_STATE], NULL, 10) & KERNEL_THREAD_FLAG) {
        why = "is a kernel thread, which has no program";
    } else if (strchr("ZX", *fields.items[0])) {
        why = "has ended, or its first thread has; the number of another thread will do";
    } else if (failure == EACCES || failure == EPERM) {
        status = ELTOOL_SYSTEM;
        why = "may not be read: that takes the permission to trace it, as root has";
    } else {
        status = ELTOOL_SYSTEM;
        why = failure == EMFILE || failure == ENFILE || failure == ENOMEM
                  ? strerror(failure)
                  : "changed or ended while it was being read; try again";
    }
    set_error(error, status, NULL, ELTOOL_NO_OFFSET, "process %d %s", procfs->pid, why);
    arena_release(&scratch);
    return false;
}

bool read_entry(const struct procfs *procfs, struct arena *arena, const char *name,
                struct span *bytes, struct eltool_error *error)
{
    const char *path = arena_join(arena, procfs->folder, "/", name);
    LIST(unsigned char) all = {0};
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_to_read(procfs, errno, error);
    while (!feof(stream) && !ferror(stream) && all.count < LARGEST_ENTRY &&
           list_reserve(arena, &all, 2 * all.capacity + BUFSIZ))
        all.count += fread(all.items + all.count, 1, all.capacity - all.count - 1, stream);
    int failure = ferror(stream) ? errno : 0;
    fclose(stream);
    *bytes = (struct span){all.items, all.count};
    if (all.count >= LARGEST_ENTRY)
        return fail(error, ELTOOL_LIMIT, path, "is longer than %d MiB", LARGEST_ENTRY >> 20);
    return failure ? fail_to_read(procfs, failure, error) : arena_held(arena, path, error);
}

static size_t length_without_mark(const char *path, size_t length)
{
    size_t mark = strlen(DELETED);
    return length > mark && !memcmp(path + length - mark, DELETED, mark) ? length - mark : length;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static struct mapping parse_mapping(struct arena *arena, const char *line)
{
    struct mapping mapping;
    char *rest;
    mapping.start = strtoull(line, &rest, 16);
    mapping.end = strtoull(rest + (*rest == '-'), &rest, 16);
    rest += strspn(rest, " ");
    size_t letters = strcspn(rest, " ");
    mapping.is_readable = memchr(rest, 'r', letters);
    mapping.is_executable = memchr(rest, 'x', letters);
    mapping.offset = strtoull(rest + letters, &rest, 16);
    rest += strspn(rest, " ");
    mapping.inode = strtoull(rest + strcspn(rest, " "), &rest, 10);
    rest += strspn(rest, " ");
    size_t length = length_without_mark(rest, strlen(rest));
    mapping.is_deleted = rest[length];
    mapping.path = arena_copy(arena, rest, length);
    return mapping;
}

bool read_mappings(struct procfs *procfs, struct arena *arena, struct eltool_error *error)
{
    struct span maps;
    if (!read_entry(procfs, arena, "maps", &maps, error))
        return false;
    text_list lines = split_text(arena, (const char *)maps.data, "\n", false);
    memset(&procfs->mappings, 0, sizeof procfs->mappings);
    list_each (line, lines)
        list_add(arena, &procfs->mappings, parse_mapping(arena, *line));
    return arena_held(arena, NULL, error) && (lines.count || fail_to_read(procfs, ESRCH, error));
}

/* The descriptor stays with this program of this process, whatever takes its number later. */
bool open_procfs(struct procfs *procfs, struct arena *arena, int pid, struct eltool_error *error)
{
    const char *folder = arena_printf(arena, "/proc/%d", pid);
    *procfs = (struct procfs){
        pid, folder, folder,
        .memory = open(arena_join(arena, folder, "/", "mem"), O_RDONLY | O_CLOEXEC)};
    return procfs->memory < 0 ? fail_to_read(procfs, errno, error)
                              : read_mappings(procfs, arena, error);
}

void close_procfs(const struct procfs *procfs)
{
    if (procfs->memory >= 0)
        close(procfs->memory);
}

bool read_memory(const struct procfs *procfs, uint64_t address, void *bytes, size_t size,
                 struct eltool_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(procfs->memory, (char *)bytes + done, size - done, (off_t)(address + done));
        if (got <= 0)
            return fail_to_read(procfs, got ? errno : ESRCH, error);
        done += (size_t)got;
    }
    return true;
}

const char *read_string(const struct procfs *procfs, struct arena *arena, uint64_t address)
{
    char text[PATH_MAX];
    ssize_t size = pread(procfs->memory, text, sizeof text, (off_t)address);
    return size > 0 && memchr(text, 0, (size_t)size) ? arena_text(arena, text) : "";
}

static int compare_with_mapping(const void *key, const void *item)
{
    const struct mapping *mapping = item;
    uint64_t address = *(const uint64_t *)key;
    return (address >= mapping->end) - (address < mapping->start);
}

const struct mapping *mapping_at(const struct procfs *procfs, uint64_t address)
{
    return bsearch(&address, procfs->mappings.items, procfs->mappings.count, sizeof(struct mapping),
                   compare_with_mapping);
}

bool maps_same_file(const struct mapping *a, const struct mapping *b)
{
    if (!a || !a->inode || !b || !b->inode)
        return (!a || !a->inode) && (!b || !b->inode);
    return a->inode == b->inode && a->start - a->offset == b->start - b->offset;
}

const char *folder_of_parent(const struct procfs *procfs, struct arena *arena)
{
    text_list fields = fields_of_stat(procfs, arena);
    return fields.count > 1 ? arena_join(arena, "/proc", "/", fields.items[1]) : NULL;
}

const char *shown_by_link(struct arena *arena, const char *folder, const char *name)
{
    char text[PATH_MAX];
    ssize_t length = readlink(arena_join(arena, folder, "/", name), text, sizeof text);
    return length > 0 ? arena_copy(arena, text, length_without_mark(text, (size_t)length)) : NULL;
}

const char *path_from_here(struct arena *arena, const char *folder, const char *shown)
{
    char top[PATH_MAX];
    const char *root = arena_join(arena, folder, "/", "root");
    if (machine_fs->read_link(machine_fs, root, top) != EXDEV)
        return shown;
    size_t length = same_text(top, "/") ? 0 : strlen(top);
    bool is_below = starts_with(shown, top) && (shown[length] == '/' || !shown[length]);
    return is_below ? arena_join(arena, root, "", shown + length) : shown;
}
