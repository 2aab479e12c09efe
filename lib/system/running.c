#include "system/running.h"

#include <sys/auxv.h>

#include "elf/symbols.h"

struct reading {
    struct running *running;
    const struct procfs *procfs;
    struct arena *arena;
    const struct root *root;
    struct eltool_error *error;
    struct span auxiliary_vector;
    const struct object *program; /* that the kernel has started, which may be the loader */
};

/* ---- The setting ---- */

/* Servers such as nginx and PostgreSQL write their titles over their environment. */
static void read_environment(struct running *running, struct arena *arena, struct span bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const char *entry = (const char *)bytes.data + at, *value = strchr(entry, '=');
        if (starts_with(entry, "LD_LIBRARY_PATH="))
            running->library_path = arena_text(arena, value + 1);
        else if (starts_with(entry, "LD_PRELOAD="))
            running->preload = arena_text(arena, value + 1);
        running->hides_library_path |= !value;
        at += strlen(entry) + 1;
    }
}

static bool lies_in_root(const char *shown, const char *root)
{
    return same_text(root, "/") || starts_with(shown, "/memfd:") ||
           (starts_with(shown, root) && shown[strlen(root)] == '/');
}

/* A process whose program lies outside its root has left the root of its parent since its start. */
static const char *root_at_start(struct procfs *procfs, struct arena *arena, const char *program,
                                 const char *root)
{
    if (!lies_in_root(program, root)) {
        const char *parent = folder_of_parent(procfs, arena);
        root = parent ? shown_by_link(arena, parent, "root") : NULL;
        if (!root || !lies_in_root(program, root))
            return NULL;
        procfs->view = parent;
    }
    root = path_from_here(arena, procfs->view, root);
    return same_text(root, "/") ? NULL : root;
}

bool open_running(struct running *running, struct arena *arena, int pid, struct eltool_error *error)
{
    struct procfs *procfs = &running->procfs;
    struct arena secret = {0};
    struct span environment;
    bool is_read = open_procfs(procfs, arena, pid, error) &&
                   read_entry(procfs, &secret, "environ", &environment, error);
    if (is_read)
        read_environment(running, arena, environment);
    arena_release(&secret);
    if (!is_read)
        return false;
    const char *program = shown_by_link(arena, procfs->folder, "exe"),
               *working_folder = shown_by_link(arena, procfs->folder, "cwd"),
               *root = shown_by_link(arena, procfs->folder, "root");
    if (!program || !working_folder || !root)
        return fail_to_read(procfs, errno, error);
    running->root = root_at_start(procfs, arena, program, root);
    running->working_folder = path_from_here(arena, procfs->view, working_folder);
    return true;
}

void close_running(struct running *running)
{
    list_each (object, running->objects)
        object_close(object->binary.object);
    close_procfs(&running->procfs);
    arena_release(&running->list_arena);
}

/* ---- The objects ---- */

static uint64_t from_kernel(const struct reading *reading, uint64_t type)
{
    struct span vector = reading->auxiliary_vector;
    size_t word = reading->program->word;
    for (size_t at = 0; at + 2 * word <= vector.size; at += 2 * word)
        if (object_word(reading->program, vector.data + at) == type)
            return object_word(reading->program, vector.data + at + word);
    return 0;
}

static bool fail_list(const struct reading *reading, const char *why)
{
    return fail(reading->error, ELTOOL_UNSUPPORTED, NULL, "process %d %s", reading->procfs->pid,
                why);
}

static const char *path_by_kernel(const struct reading *reading, const struct mapping *mapping)
{
    return path_from_here(reading->arena, reading->procfs->view, mapping->path);
}

static uint64_t address_in(const struct reading *reading, const struct mapped_object *loader,
                           const char *name)
{
    const struct symbols *symbols = object_symbols(loader->binary.object, reading->error);
    for (size_t i = 1; symbols && i < symbols->count; i++)
        if (same_text(export_name(symbols, i), name))
            return loader->bias + symbols->entries[i].st_value;
    return 0;
}

/* glibc exports its struct r_debug, and musl a pointer to that. A static program has neither. */
static uint64_t find_debug(const struct reading *reading, const struct mapped_object *loader)
{
    uint64_t pointer = address_in(reading, loader, "_dl_debug_addr"), debug = 0;
    if (!pointer)
        return address_in(reading, loader, "_r_debug");
    return read_words(reading->procfs, reading->program, pointer, &debug, 1) ? debug : 0;
}

/* The kernel has given control to the loader, or to a static program. Gives the bias of that. */
static bool find_objects(const struct reading *reading, uint64_t *bias)
{
    uint64_t base = from_kernel(reading, AT_BASE), entry = from_kernel(reading, AT_ENTRY);
    struct running *running = reading->running;
    *bias = base ? base : entry - reading->program->header.e_entry;
    struct mapped_object first = {"", .mapping = mapping_at(reading->procfs, base ? base : entry),
                                  .bias = *bias};
    if (!first.mapping || !first.mapping->inode)
        return fail_list(reading, "does not have its loader or its program mapped");
    first.path = path_by_kernel(reading, first.mapping);
    if (!read_mapped_file(reading->procfs, reading->arena, reading->root, &first, reading->error))
        return false;
    uint64_t debug = find_debug(reading, &first);
    object_close(first.binary.object);
    first.binary.object = NULL;
    running->hides_library_path |= debug && !base;
    if (debug)
        return read_loader_list(running, reading->program, debug, reading->error);
    if (base)
        return fail_list(reading, "has a loader that is neither glibc's nor musl's");
    list_add(reading->arena, &running->objects, first);
    return arena_held(reading->arena, NULL, reading->error);
}

/* ---- Paths ---- */

/* A daemon leaves the folder that it started in, but a library with a relative name gives that. */
static void find_working_folder(const struct reading *reading)
{
    struct running *running = reading->running;
    for (size_t i = 1; i < running->objects.count; i++) {
        const char *name = without_dot(running->objects.items[i].name),
                   *path = path_by_kernel(reading, running->objects.items[i].mapping);
        size_t own = (size_t)(base_name(name) - name), whole = (size_t)(base_name(path) - path);
        if (*name && *name != '/' && own < whole && path[whole - own - 1] == '/' &&
            !strncmp(path + whole - own, name, own)) {
            running->working_folder = arena_copy(reading->arena, path, whole - own - 1);
            return;
        }
    }
}

/* A path under /proc or /dev would mean something else here than it did in the process. */
static const char *path_for_name(const struct reading *reading, const char *name)
{
    if (!*name || starts_with(name, "/proc/") || starts_with(name, "/dev/fd/"))
        return NULL;
    if (*name == '/')
        return root_join(reading->root, reading->arena, name);
    return arena_join(reading->arena, reading->running->working_folder, "/", without_dot(name));
}

/* NULL unless the path leads to an ELF file. */
static struct object *object_at(const struct reading *reading, const char *path)
{
    struct eltool_error ignored;
    struct found found;
    return !path || root_find(reading->root, path, &found) ? NULL
                                                           : object_open(&found.file, &ignored);
}

static bool leads_to_elf(const struct reading *reading, const char *path)
{
    struct object *object = object_at(reading, path);
    object_close(object);
    return object;
}

/*
 * A name that is no library's is damage, and could be any text of the process. A relative name that
 * leads nowhere started from a folder that is not known.
 */
static void find_path(const struct reading *reading, struct mapped_object *library)
{
    const char *by_kernel = path_by_kernel(reading, library->mapping),
               *name = base_name(library->name);
    library->path = path_for_name(reading, library->name);
    if (leads_to_elf(reading, library->path))
        return;
    if (!library->path || (!strstr(name, ".so") && !same_text(name, base_name(by_kernel)))) {
        library->name = library->mapping->path;
        library->path = by_kernel;
    } else if (*library->name != '/') {
        const char *beside = arena_printf(reading->arena, "%.*s%s",
                                          (int)(base_name(by_kernel) - by_kernel), by_kernel, name);
        library->path =
            library->mapping->is_deleted || leads_to_elf(reading, beside) ? beside : by_kernel;
        reading->running->hides_library_path = true;
    }
}

/*
 * A restart takes the path that started the process, which a new release may have turned elsewhere.
 * That path is no program's if it names a script, the loader, or a file for an emulator.
 */
static const char *path_of_program(const struct reading *reading, const struct mapping *mapping)
{
    const char *started_as = path_for_name(
        reading, read_string(reading->procfs, reading->arena, from_kernel(reading, AT_EXECFN)));
    const char *by_kernel = path_by_kernel(reading, mapping);
    struct object *now = object_at(reading, started_as);
    struct found real;
    bool leads_elsewhere = now && now->machine == reading->program->machine &&
                           reading->program->file.status.id.words[1] == mapping->inode &&
                           now->file.status.id.words[1] != mapping->inode &&
                           !root_find_real(reading->root, started_as, &real) &&
                           !same_text(real.file.path, by_kernel);
    object_close(now);
    return leads_elsewhere ? started_as : by_kernel;
}

static bool read_objects(const struct reading *reading)
{
    struct running *running = reading->running;
    uint64_t first_bias;
    if (!find_objects(reading, &first_bias))
        return false;
    find_working_folder(reading);
    struct mapped_object *program = running->objects.items;
    program->path = path_of_program(reading, program->mapping);
    list_each (object, running->objects) {
        if (object != program)
            find_path(reading, object);
        if (!read_mapped_file(reading->procfs, reading->arena, reading->root, object,
                              reading->error))
            return false;
        if (object != program && !object->namespace && object->bias == first_bias)
            running->interpreter = object;
    }
    running->is_secure = from_kernel(reading, AT_SECURE);
    running->program = program->state != ELTOOL_STATE_DELETED
                           ? program->path
                           : arena_join(reading->arena, reading->procfs->folder, "/", "exe");
    return true;
}

bool read_running(struct running *running, struct arena *arena, const struct root *root,
                  struct eltool_error *error)
{
    struct reading reading = {running, &running->procfs, arena, root, .error = error};
    struct found found;
    int failure =
        root_find(&no_root, arena_join(arena, running->procfs.folder, "/", "exe"), &found);
    if (failure)
        return fail_to_read(&running->procfs, failure, error);
    struct object *program = object_open(&found.file, error);
    reading.program = program;
    bool is_read = program &&
                   read_entry(&running->procfs, arena, "auxv", &reading.auxiliary_vector, error) &&
                   read_objects(&reading) && arena_held(arena, NULL, error);
    object_close(program);
    return is_read;
}
