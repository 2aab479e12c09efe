#include "installed/catalog.h"

enum {
    MOST_DATABASE_BYTES = 256 << 20
};

static void add_name(struct catalog *catalog, const char *name, struct known_package *package)
{
    known_list *packages =
        name ? map_record(&catalog->arena, &catalog->by_name, name, strlen(name), known_list)
             : NULL;
    if (packages && (!packages->count || packages->items[packages->count - 1] != package))
        list_add(&catalog->arena, packages, package);
}

struct known_package *add_known(struct catalog *catalog, struct known_package package)
{
    struct known_package *known = arena_new(&catalog->arena, struct known_package, 1);
    if (!known)
        return NULL;
    *known = package;
    known->declared.name = package.declared.name ? package.declared.name : package.top;
    list_add(&catalog->arena, &catalog->all, known);
    add_name(catalog, known->declared.name, known);
    list_each (provided, known->declared.provides)
        add_name(catalog, provided->name, known);
    return known;
}

struct known_package known_by_mount(struct arena *arena, const struct mount *mount)
{
    const struct package *package = package_at(mount);
    struct known_package known = {package->format, package->declared,
                                  arena_text(arena, mount->public.path), .package = package};
    if (package->format->read_name)
        package->format->read_name(base_name(known.top), arena, &known.declared);
    return known;
}

known_list packages_called(const struct catalog *catalog, const char *name)
{
    const known_list *packages = map_get(&catalog->by_name, name);
    return packages ? *packages : (known_list){0};
}

const char *database_text(const struct root *root, const char *path, struct arena *arena,
                          struct eltool_error *error)
{
    struct found found;
    if (root_find_typed(root, path, &found))
        return NULL;
    if (found.file.status.size > MOST_DATABASE_BYTES) {
        (void)fail(error, ELTOOL_LIMIT, path, "has more than %d MiB", MOST_DATABASE_BYTES >> 20);
        return NULL;
    }
    unsigned char *text = arena_new(arena, unsigned char, found.file.status.size + 1);
    return text && file_read_all(&found.file, text, error) ? (const char *)text : NULL;
}

const char *control_file_of(const struct catalog *catalog, const struct known_package *package,
                            const char *name, struct arena *arena)
{
    struct eltool_error ignored;
    if (package->info)
        return database_text(catalog->root, arena_join(arena, package->info, ".", name), arena,
                             &ignored);
    return same_text(name, "symbols") ? package->declared.symbols : package->declared.shlibs;
}

text_list files_in(const struct catalog *catalog, const struct known_package *package,
                   struct arena *arena)
{
    if (package->package)
        return paths_in_package(package->package, arena);
    if (package->info)
        return split_text(arena, control_file_of(catalog, package, "list", arena), "\n", false);
    return package->files;
}

static void add_library(struct catalog *catalog, struct known_package *package, const char *path,
                        size_t length)
{
    path = arena_copy(&catalog->arena, path, length);
    const char *name = base_name(path);
    owned_list *files =
        map_record(&catalog->arena, &catalog->owners, name, strlen(name), owned_list);
    if (files)
        list_add(&catalog->arena, files, (struct owned_file){package, path});
}

/* A system has some hundred thousand files, so dpkg's lists are searched and not split. */
static void index_libraries(struct catalog *catalog, struct known_package *package)
{
    struct arena scratch = {0};
    const char *list = package->info ? control_file_of(catalog, package, "list", &scratch) : NULL;
    for (const char *at = list; at && (at = strstr(at, ".so")); at = strchrnul(at, '\n')) {
        const char *start = at;
        while (start > list && start[-1] != '\n')
            start--;
        add_library(catalog, package, start, strcspn(start, "\n"));
    }
    text_list paths = package->info ? (text_list){0} : files_in(catalog, package, &scratch);
    list_each (path, paths)
        if (strstr(base_name(*path), ".so"))
            add_library(catalog, package, *path, strlen(*path));
    catalog->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

void add_contents(struct catalog *catalog, struct known_package *known,
                  const struct package *package)
{
    known->package = package;
    known->declared.dependencies = package->declared.dependencies;
    for (size_t i = 0; i < catalog->indexed; i++)
        if (catalog->all.items[i] == known)
            index_libraries(catalog, known);
}

owned_list owners_of(struct catalog *catalog, const char *name)
{
    while (catalog->indexed < catalog->all.count)
        index_libraries(catalog, catalog->all.items[catalog->indexed++]);
    const owned_list *files = map_get(&catalog->owners, name);
    return files ? *files : (owned_list){0};
}

bool are_for_one_machine(const struct declarations *a, const struct declarations *b)
{
    return !a->machines.count || !b->machines.count ||
           same_text(a->machines.items[0], b->machines.items[0]);
}
