#include "package/package.h"

#include "package/formats/image.h"

enum {
    MOST_ROUNDS = 3 /* of reading: for the layers of an image, and then for its settings */
};

bool is_package(const struct file *file)
{
    struct eltool_error ignored;
    struct extent extent;
    if (S_ISDIR(file->status.mode))
        return is_oci_folder(file);
    if (!file_open(file, &extent, &ignored))
        return false;
    enum container container = container_of_extent(extent);
    file_close(extent);
    return container != CONTAINER_NONE;
}

static bool read_file(struct reading *reading, const struct file *file, struct package *package)
{
    struct eltool_error error;
    struct members members = {0};
    struct extent extent;
    if (!file_open(file, &extent, &error))
        return give_up(reading, error.status, "%s", error.message);
    expect_bytes(reading, extent.size);
    if (extent.size < file->status.size) {
        give_up(reading, ELTOOL_UNSUPPORTED,
                "lies in another package, and is not kept of that; unpack it");
    } else if (read_members(reading, extent, OUTERMOST, &members)) {
        package->format = format_by_members(&members, reading->path);
        package->format->unpack(reading, &members, package);
    }
    if (package->tree->borrows_extent)
        package->file = extent;
    else
        file_close(extent);
    arena_release(&members.arena);
    if (!reading->has_failed && !file_is_intact(file, &error))
        give_up(reading, error.status, "%s", error.message);
    return !reading->has_failed;
}

static struct package *new_package(void)
{
    struct package *package = arena_bootstrap(sizeof *package);
    if (!package)
        return NULL;
    package->tree = arena_new(&package->arena, struct tree, 1);
    if (!package->tree) {
        arena_release(&package->arena);
        return NULL;
    }
    start_tree(package->tree);
    package->fs = &package->tree->fs.fs;
    package->file.is_borrowed = true;
    return package;
}

/* A link may give any member one of these names, so what is kept cannot be told from names alone.
 */
static void want_settings(struct reading *reading, const struct package *package)
{
    static const struct {
        const char *folder, *names;
    } settings[] = {{"etc", "passwd group nsswitch.conf ld.so.* ld-musl-*.path"},
                    {"etc/ld.so.conf.d", "*"},
                    {"var/lib/dpkg", "status"},
                    {"var/lib/dpkg/info", "*.list *.symbols *.shlibs"},
                    {"lib/apk/db", "installed"}};
    const struct fs *fs = package->fs;
    entry_list tops = {0};
    fs->list(fs, ".", &reading->arena, &tops);
    const char *top =
        tops.count == 1 && !same_text(tops.items[0].name, "etc") ? tops.items[0].name : ".";
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *folder = arena_join(&reading->arena, top, "/", settings[i].folder);
        entry_list entries = {0};
        fs->list(fs, folder, &reading->arena, &entries);
        list_each (entry, entries) {
            const char *path = arena_join(&reading->arena, folder, "/", entry->name);
            struct file_status status;
            struct extent kept;
            if (is_word_of(settings[i].names, entry->name) && !fs->look_up(fs, path, &status) &&
                !fs->open(fs, path, &kept) && S_ISREG(status.mode) && kept.size < status.size &&
                status.size <= MOST_METADATA_BYTES)
                want_whole(reading, status.size);
        }
    }
    if (reading->arena.exhausted)
        give_up_for_memory(reading);
}

static struct package *read_once(struct reading *reading, const struct file *file)
{
    struct package *package = new_package();
    if (!package) {
        give_up_for_memory(reading);
        return NULL;
    }
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        reading->spent[i] = 0;
    if (S_ISDIR(file->status.mode)) {
        package->format = &image_format;
        read_image(reading, file, package);
    } else {
        read_file(reading, file, package);
    }
    package->has_elf_files = reading->has_elf_files;
    if (!reading->has_failed)
        want_settings(reading, package);
    if (!reading->has_failed)
        return package;
    free_package(package);
    return NULL;
}

struct package *read_package(struct reading *reading, const struct file *file)
{
    reading->is_named_as_package = is_named_as_package;
    struct package *package = read_once(reading, file);
    for (size_t round = 1, wanted = 0;
         package && reading->wanted_sizes.count > wanted && round < MOST_ROUNDS; round++) {
        wanted = reading->wanted_sizes.count;
        free_package(package);
        package = read_once(reading, file);
    }
    arena_release(&reading->arena);
    return package;
}

void free_package(struct package *package)
{
    file_close(package->file);
    arena_release(&package->tree->arena);
    arena_release(&package->arena);
}

const struct fs *part_of_package(const struct package *package, struct arena *arena,
                                 const char *folder)
{
    struct tree_fs *part = arena_new(arena, struct tree_fs, 1);
    if (!part)
        return NULL;
    *part = subtree_as_fs(package->tree, folder);
    return &part->fs;
}

static void add_paths(const struct inode *folder, const char *path, text_list *paths,
                      struct arena *arena)
{
    for (const struct tree_entry *entry = folder->entries; entry; entry = entry->next) {
        const char *inner = entry->inode ? arena_join(arena, path, "/", entry->name) : NULL;
        if (inner && S_ISDIR(entry->inode->attributes.mode))
            add_paths(entry->inode, inner, paths, arena);
        else if (inner)
            list_add(arena, paths, inner);
    }
}

text_list paths_in_package(const struct package *package, struct arena *arena)
{
    text_list paths = {0};
    add_paths(&package->tree->top, "", &paths, arena);
    return paths;
}

uint64_t package_device(const struct package *package)
{
    return package->tree->device;
}
