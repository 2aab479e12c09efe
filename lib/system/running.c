#include "system/running.h"

#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

#include "elf/symbols.h"

enum {
    MOST_OBJECTS = 65536,
    MOST_NAMESPACES = 256,
    MOST_TRIES = 50, /* while the loader is changing its list */
    MICROSECONDS_BETWEEN_TRIES = 10000
};

/* The words of struct r_debug and of struct link_map, which <link.h> gives for one size of word. */
enum {
    DEBUG_VERSION,
    DEBUG_MAP,
    DEBUG_BREAKPOINT,
    DEBUG_STATE,
    DEBUG_BASE,
    DEBUG_NEXT,
    DEBUG_WORDS
};

enum {
    MAP_BIAS,
    MAP_NAME,
    MAP_DYNAMIC,
    MAP_NEXT,
    MAP_WORDS
};

struct reading {
    struct running *running;
    const struct procfs *procfs;
    struct arena *arena;
    const struct root *root;
    struct eltool_error *error;
    struct span auxiliary_vector;
    const struct object *program; /* that the kernel has started, which may be the loader */
    bool is_changing;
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

/* A process whose program lies outside its root has changed that root since it was loaded. */
static const char *root_at_start(struct arena *arena, const char *folder, const char *program)
{
    const char *root = path_from_here(arena, folder, shown_by_link(arena, folder, "root"));
    size_t length = strlen(root) - (*base_name(root) == '\0');
    program = path_from_here(arena, folder, program);
    bool is_outside = strncmp(program, root, length) != 0 || program[length] != '/';
    return length && (!is_outside || strstr(program, "/memfd:")) ? root : NULL;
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
               *working_folder = shown_by_link(arena, procfs->folder, "cwd");
    if (!program || !working_folder || !shown_by_link(arena, procfs->folder, "root"))
        return fail_to_read(procfs, errno, error);
    running->root = root_at_start(arena, procfs->folder, program);
    running->working_folder = path_from_here(arena, procfs->folder, working_folder);
    return true;
}

void close_running(const struct running *running)
{
    list_each (object, running->objects)
        object_close(object->binary.object);
    close_procfs(&running->procfs);
}

/* ---- Memory ---- */

static uint64_t from_kernel(const struct reading *reading, uint64_t type)
{
    struct span vector = reading->auxiliary_vector;
    size_t word = reading->program->word;
    for (size_t at = 0; at + 2 * word <= vector.size; at += 2 * word)
        if (object_word(reading->program, vector.data + at) == type)
            return object_word(reading->program, vector.data + at + word);
    return 0;
}

static bool read_words(const struct reading *reading, uint64_t address, uint64_t *words,
                       size_t count)
{
    unsigned char bytes[DEBUG_WORDS * sizeof *words];
    size_t word = reading->program->word;
    if (!read_memory(reading->procfs, address, bytes, count * word, reading->error))
        return false;
    for (size_t i = 0; i < count; i++)
        words[i] = object_word(reading->program, bytes + i * word);
    return true;
}

/* Empty if the string cannot be read, or does not end. */
static const char *read_string(const struct reading *reading, uint64_t address)
{
    char text[PATH_MAX];
    ssize_t size = pread(reading->procfs->memory, text, sizeof text, (off_t)address);
    return size > 0 && memchr(text, 0, (size_t)size) ? arena_text(reading->arena, text) : "";
}

/* ---- The loader's list ---- */

static bool fail_list(const struct reading *reading, const char *why)
{
    return fail(reading->error, ELTOOL_UNSUPPORTED, NULL, "process %d %s", reading->procfs->pid,
                why);
}

static const char *path_by_kernel(const struct reading *reading, const struct mapping *mapping)
{
    return path_from_here(reading->arena, reading->procfs->folder, mapping->path);
}

/* An entry without a file is the vDSO, or has come since the mappings were read. */
static void add_object(struct reading *reading, struct mapped_object object, uint64_t address)
{
    object.mapping = mapping_at(reading->procfs, address);
    if (!object.mapping || !object.mapping->inode)
        return;
    object.path = path_by_kernel(reading, object.mapping);
    list_add(reading->arena, &reading->running->objects, object);
}

static bool read_namespace(struct reading *reading, uint64_t next, unsigned namespace)
{
    for (size_t count = 0; next; count++) {
        uint64_t map[MAP_WORDS];
        if (count + reading->running->objects.count > 2 * (size_t)MOST_OBJECTS)
            return fail_list(reading, "has a list of loaded objects that does not end");
        if (!read_words(reading, next, map, MAP_WORDS))
            return false;
        add_object(reading,
                   (struct mapped_object){read_string(reading, map[MAP_NAME]),
                                          .bias = map[MAP_BIAS], .namespace = namespace},
                   map[MAP_DYNAMIC]);
        next = map[MAP_NEXT];
    }
    return true;
}

static uint32_t int_in(const struct reading *reading, uint64_t word)
{
    bool is_upper = reading->program->word == sizeof word &&
                    reading->program->header.e_ident[EI_DATA] == ELFDATA2MSB;
    return (uint32_t)(is_upper ? word >> 32 : word);
}

/* Since glibc 2.35 each namespace has a struct r_debug, and version 2 says that they are linked. */
static bool read_lists(struct reading *reading, uint64_t debug)
{
    reading->running->objects.count = 0;
    reading->is_changing = false;
    for (unsigned namespace = 0; debug && namespace < MOST_NAMESPACES; namespace ++) {
        uint64_t words[DEBUG_WORDS] = {0};
        if (!read_words(reading, debug, words, DEBUG_NEXT) ||
            (int_in(reading, words[DEBUG_VERSION]) >= 2 &&
             !read_words(reading, debug, words, DEBUG_WORDS)) ||
            !read_namespace(reading, words[DEBUG_MAP], namespace))
            return false;
        reading->is_changing |= int_in(reading, words[DEBUG_STATE]) != 0;
        debug = words[DEBUG_NEXT];
    }
    return true;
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
    return read_words(reading, pointer, &debug, 1) ? debug : 0;
}

/* A list that stays in the midst of a change belongs to a stopped process, and is taken as it is.
 */
static bool read_settled_lists(struct reading *reading, uint64_t debug)
{
    for (int tries = 1;; tries++) {
        bool is_read = read_lists(reading, debug);
        if (is_read && !reading->is_changing && reading->running->objects.count)
            return true;
        if (tries == MOST_TRIES || (!is_read && reading->error->status != ELTOOL_SYSTEM))
            return is_read && (reading->running->objects.count ||
                               fail_list(reading, "has not been loaded yet; try again"));
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
}

/* The first object that the kernel has given control: the loader, or a static program. */
static bool find_objects(struct reading *reading, uint64_t *loader_bias)
{
    uint64_t base = from_kernel(reading, AT_BASE), entry = from_kernel(reading, AT_ENTRY);
    struct running *running = reading->running;
    *loader_bias = base ? base : entry - reading->program->header.e_entry;
    add_object(reading, (struct mapped_object){"", .bias = *loader_bias}, base ? base : entry);
    if (!running->objects.count)
        return fail_list(reading, "no longer has its loader or its program mapped");
    struct mapped_object first = running->objects.items[0];
    if (!read_mapped_file(reading->procfs, reading->arena, reading->root, &first, reading->error))
        return false;
    uint64_t debug = find_debug(reading, &first);
    object_close(first.binary.object);
    running->hides_library_path |= debug && !base;
    if (!debug && base)
        return fail_list(reading, "has a loader that is neither glibc's nor musl's");
    return !debug || read_settled_lists(reading, debug);
}

/* ---- Paths ---- */

/* A daemon leaves the folder that it started in, but a library with a relative name gives that. */
static void find_working_folder(const struct reading *reading)
{
    list_each (object, reading->running->objects) {
        const char *name = without_dot(object->name);
        size_t own = (size_t)(base_name(name) - name),
               whole = (size_t)(base_name(object->path) - object->path);
        if (object == reading->running->objects.items || *name == '/' || !*name || own >= whole ||
            object->path[whole - own - 1] != '/' ||
            strncmp(object->path + whole - own, name, own) != 0)
            continue;
        reading->running->working_folder =
            arena_copy(reading->arena, object->path, whole - own - 1);
        return;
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

static bool is_elf_file(const struct reading *reading, const char *path)
{
    struct found found;
    unsigned char magic[SELFMAG];
    return path && !root_find(reading->root, path, &found) &&
           has_magic(file_start(&found.file, magic, sizeof magic), ELFMAG);
}

/* An upgrade may have removed the program, and pointed the link that started it elsewhere. */
static void find_restart(const struct reading *reading)
{
    struct running *running = reading->running;
    const struct mapped_object *program = &running->objects.items[0];
    const char *started_as =
        path_for_name(reading, read_string(reading, from_kernel(reading, AT_EXECFN)));
    if (program->state != ELTOOL_STATE_DELETED)
        running->restart = program->path;
    else if (is_elf_file(reading, started_as))
        running->restart = started_as;
    running->program = running->restart
                           ? running->restart
                           : arena_join(reading->arena, reading->procfs->folder, "/", "exe");
}

static bool read_objects(struct reading *reading)
{
    struct running *running = reading->running;
    uint64_t loader_bias;
    if (!find_objects(reading, &loader_bias))
        return false;
    find_working_folder(reading);
    list_each (object, running->objects) {
        bool is_program = object == running->objects.items;
        const char *path = is_program ? NULL : path_for_name(reading, object->name);
        object->path = path ? path : object->path;
        if (!read_mapped_file(reading->procfs, reading->arena, reading->root, object,
                              reading->error))
            return false;
        if (!is_program && !object->namespace && object->bias == loader_bias)
            running->interpreter = object;
    }
    running->is_secure = from_kernel(reading, AT_SECURE);
    find_restart(reading);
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
