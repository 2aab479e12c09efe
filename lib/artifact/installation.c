/* Installing a package as its declarations say, with the dependencies that are there. */
#include <elf.h>

#include "artifact/artifact.h"

enum {
    MOST_PACKAGES_FOR_HOSTS = 32 /* that are named, and are not dependencies */
};

/* The user's target keeps a dependency open for all that depend on it. */
static bool read_named(struct catalog *catalog, struct known_package *package)
{
    const struct mount *mount = package->package ? NULL : package_with(catalog->root, package->top);
    if (mount && package_at(mount)->format == package->format)
        add_contents(catalog, package, package_at(mount));
    return package->package;
}

static void read_overlays(struct catalog *catalog, text_list overlays)
{
    if (catalog->is_read)
        return;
    list_each (path, overlays) {
        const struct mount *mount = package_with(catalog->root, *path);
        if (is_conda_environment(catalog->root, *path))
            read_conda_environment(catalog, *path);
        else if (mount && package_at(mount)->format->dependency_field)
            add_known(catalog, known_by_mount(&catalog->arena, mount));
    }
    catalog->is_read = true;
}

/* The systems that such packages are for have these among their default or configured folders. */
static void add_usual_folders(struct dependencies *dependencies, const struct root *root)
{
    static const char *const usual[] = {"/usr/local/lib", "/usr/lib64", "/lib64", "/usr/lib",
                                        "/lib"};
    struct arena *arena = &dependencies->arena;
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        text_list multiarch = root_names(root, arena, usual[i], "*-linux-*");
        list_each (name, multiarch)
            list_add(arena, &dependencies->stand_in.folders,
                     arena_join(arena, usual[i], "/", *name));
        list_add(arena, &dependencies->stand_in.folders, usual[i]);
    }
}

struct dependencies *open_dependencies(struct sorting *sorting, struct known_package own)
{
    struct dependencies *dependencies = arena_bootstrap(sizeof *dependencies);
    if (!dependencies)
        return NULL;
    dependencies->own = own;
    dependencies->catalogs = sorting->catalogs;
    dependencies->has_root = sorting->target->foreign;
    dependencies->stand_in = (struct stand_in){stand_in_has_library, .data = dependencies};
    pthread_mutex_init(&dependencies->lock, NULL);
    for (size_t i = 0; i < CATALOG_COUNT; i++)
        sorting->catalogs[i].root = &sorting->target->root;
    read_overlays(&sorting->catalogs[OVERLAID], sorting->target->overlays);
    if (own.package && own.package->has_elf_files)
        choose_among_named(dependencies, read_named);
    return dependencies;
}

static bool is_unpacked_beside(const struct dependencies *dependencies, const struct root *root,
                               const char *overlay)
{
    if (dependencies->own.format->installation != UNPACKED_WITH_DEPENDENCIES)
        return false;
    const struct mount *mount = package_with(root, overlay);
    return is_conda_environment(root, overlay) ||
           (mount && package_at(mount)->format->installation == UNPACKED_WITH_DEPENDENCIES);
}

/* A later overlay wins, and of folders side by side the first. */
struct eltool_target *target_with_dependencies(struct artifact *artifact,
                                               const struct eltool_target *users,
                                               struct eltool_error *error)
{
    struct dependencies *dependencies = artifact->platform.dependencies;
    struct arena *arena = &artifact->arena;
    const struct package_format *format = artifact->format;
    bool is_laid_over = format->installation == LAID_OVER_TARGET;
    text_list overlays = {0}, *beside = &artifact->side_by_side;
    list_add(arena, beside, artifact->package);
    list_each (path, users->overlays)
        if (!is_unpacked_beside(dependencies, &users->root, *path))
            list_add(arena, &overlays, *path);
    list_each (package, dependencies->chosen)
        list_add(arena, is_laid_over ? &overlays : beside, (*package)->top);
    for (size_t i = users->overlays.count; i--;)
        if (is_unpacked_beside(dependencies, &users->root, users->overlays.items[i]))
            list_add(arena, beside, users->overlays.items[i]);
    if (is_laid_over)
        list_add(arena, &overlays, artifact->package);
    struct eltool_target *target = copy_target_with(users, NULL, overlays, error);
    if (target && !users->foreign && !artifact->platform.tags.profiles.count)
        target->stand_in = &dependencies->stand_in;
    if (target && !users->foreign && is_laid_over)
        add_usual_folders(dependencies, &target->root);
    return target;
}

/* ---- The files of other packages, among which a plugin may find its host ---- */

/* Links are left out, as in a walk. */
static bool is_others_elf_file(const struct artifact *artifact, const char *path)
{
    const struct package *own = artifact->platform.dependencies->own.package;
    unsigned char start[SELFMAG];
    struct found found;
    return !root_find_real(&artifact->targets[0]->root, path, &found) &&
           same_text(base_name(found.file.path), base_name(path)) &&
           found.file.status.id.words[0] != package_device(own) &&
           has_magic(file_start(&found.file, start, sizeof start), ELFMAG);
}

/* Gives whether there is any. */
static bool add_elf_files(struct artifact *artifact, const char *top, text_list paths)
{
    size_t count = artifact->files.count;
    list_each (each, paths) {
        const char *path = arena_join(&artifact->listing, top, "", *each);
        if (!is_word_of("*/share/* */include/* *.py *.pyc", *each) &&
            is_others_elf_file(artifact, path))
            list_add(&artifact->listing, &artifact->files,
                     (struct input){path, .is_of_another_package = true});
    }
    return artifact->files.count > count;
}

/* A server's package often only depends on the package that has the program. */
static void add_files_of_dependencies(struct artifact *artifact, struct dependencies *dependencies)
{
    struct arena *arena = &artifact->listing;
    struct map without_code = {0};
    bool is_laid_over = artifact->format->installation == LAID_OVER_TARGET;
    const char *top = is_laid_over ? artifact->targets[0]->root.path : artifact->package;
    list_each (each, dependencies->suppliers) {
        const struct supplier *supplier = *each;
        const struct known_package *package = supplier->package;
        bool is_near = supplier->via == &dependencies->own ||
                       map_get_bytes(&without_code, &supplier->via, sizeof supplier->via);
        if (is_near && !supplier->is_refused &&
            !is_libc_package(package->format, package->declared.name) &&
            !add_elf_files(artifact, top, files_in(supplier->catalog, package, arena)))
            map_add_bytes(arena, &without_code, &supplier->package, sizeof supplier->package,
                          supplier);
    }
}

/* A module does not always depend on its server; the server may depend on the module. */
static void add_files_of_named(struct artifact *artifact, struct dependencies *dependencies)
{
    const struct catalog *named = &dependencies->catalogs[NAMED];
    list_each (each, named->all) {
        const struct known_package *package = *each;
        struct found found;
        if (named->all.count <= MOST_PACKAGES_FOR_HOSTS && package->format == artifact->format &&
            !map_get(&dependencies->releases, package->declared.name) &&
            are_for_one_machine(&package->declared, &dependencies->own.declared) &&
            !root_find_as_folder(&artifact->targets[0]->root, package->top, &found))
            add_elf_files(artifact, package->top, files_in(named, package, &artifact->listing));
    }
}

void add_possible_hosts(struct artifact *artifact)
{
    struct dependencies *dependencies = artifact->platform.dependencies;
    if (!dependencies || artifact->format->reaches_dependencies_by_path)
        return;
    lock_resolved(dependencies);
    add_files_of_dependencies(artifact, dependencies);
    if (artifact->format->installation == LAID_OVER_TARGET)
        add_files_of_named(artifact, dependencies);
    pthread_mutex_unlock(&dependencies->lock);
}
