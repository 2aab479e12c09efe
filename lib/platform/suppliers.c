/* Which package has a library, and how the package in hand comes by that package. */
#include <fnmatch.h>
#include <stdio.h>

#include "platform/dependencies.h"
#include "system/folders.h"

static bool is_of_own_libc(const struct package_format *format, const struct loader *loader,
                           const char *library)
{
    return (!format->libc_name || same_text(format->libc_name, loader->traits.libc_name)) &&
           is_part_of_libc(loader, library);
}

bool needs_no_declaration(const struct package_format *format, const struct loader *loader,
                          const char *library)
{
    return is_of_own_libc(format, loader, library) || is_word_of(format->system_libraries, library);
}

bool declares_soname(const struct dependencies *dependencies, const char *soname)
{
    list_each (dependency, dependencies->own.declared.dependencies)
        list_each (choice, dependency->choices)
            if (same_text(choice->soname, soname))
                return true;
    return false;
}

/* A library that has been found. The identity is that of a file of the target itself. */
struct found_file {
    bool is_found, is_added;
    struct file_id id;
};

/* /lib and /usr/lib may be one folder, so a database's path is compared by what it leads to. */
static bool could_be(const struct catalog *catalog, const struct owned_file *file,
                     struct found_file library)
{
    struct arena scratch = {0};
    struct found found;
    if (!library.is_found || library.is_added || !file->owner->is_in_database)
        return !library.is_found || library.is_added != file->owner->is_in_database;
    bool is_same =
        !root_find(catalog->root, root_join(catalog->root, &scratch, file->path), &found) &&
        same_file(found.file.status.id, library.id);
    arena_release(&scratch);
    return is_same;
}

static bool is_nearer(struct supplier a, struct supplier b)
{
    if (!b.package || a.reach != b.reach)
        return a.reach >= b.reach;
    return a.is_refused != b.is_refused
               ? b.is_refused
               : strcmp(a.package->declared.name, b.package->declared.name) < 0;
}

/* A private copy, or a build for a cross compiler, is not what a package should depend on. */
static bool is_public(const struct owned_file *file)
{
    const char *path = file->path + (starts_with(file->path, "/usr/") ? strlen("/usr") : 0);
    return !file->owner->is_in_database || !fnmatch("/lib/*", path, FNM_PATHNAME) ||
           !fnmatch("/lib/*-linux-*/*", path, FNM_PATHNAME);
}

static void find_owner(struct dependencies *dependencies, const char *name,
                       struct found_file library, struct supplier *best)
{
    const struct known_package *own = &dependencies->own;
    for (struct catalog *catalog = dependencies->catalogs;
         catalog < dependencies->catalogs + CATALOG_COUNT; catalog++) {
        bool is_of_format =
            catalog != &dependencies->catalogs[INSTALLED] || own->format->has_database;
        owned_list files = is_of_format ? owners_of(catalog, name) : (owned_list){0};
        list_each (file, files) {
            struct supplier supplier = supplier_for(dependencies, catalog, file->owner);
            if (file->owner->format == own->format &&
                !same_text(file->owner->declared.name, own->declared.name) &&
                (library.is_found || supplier.reach || is_public(file)) &&
                is_nearer(supplier, *best) && could_be(catalog, file, library))
                *best = supplier;
        }
    }
}

/* A link of one package may lead to the file of another, as with alternatives. */
struct supplier supplier_of(struct dependencies *dependencies, struct eltool_target *target,
                            const char *name, const char *path)
{
    struct supplier best = {0};
    struct found real;
    struct found_file library = {.is_found = path && !root_find_real(&target->root, path, &real)};
    if (library.is_found)
        library =
            (struct found_file){true, is_added_to_root(&target->root, path), real.file.status.id};
    lock_resolved(dependencies);
    find_owner(dependencies, base_name(name), library, &best);
    if (library.is_found)
        find_owner(dependencies, base_name(real.file.path), library, &best);
    pthread_mutex_unlock(&dependencies->lock);
    return best;
}

/* No script is run here, so a link that update-alternatives would make is absent. */
static bool may_link_by_script(const struct known_package *package)
{
    return package && !package->is_in_database && package->declared.may_have_scripts;
}

/* Another release of a dependency may have a library that no package here knows of. */
enum reach absent_supplier_of(struct dependencies *dependencies, const char *library,
                              bool is_for_plugin)
{
    if (declares_soname(dependencies, library))
        return DIRECTLY;
    struct supplier supplier = supplier_of(dependencies, NULL, library, NULL);
    const bool *lacks = dependencies->lacks;
    if (dependencies->own.format->reaches_dependencies_by_path)
        return supplier.reach;
    if (lacks[DIRECTLY] || (!supplier.package && dependencies->refuses_any))
        return DIRECTLY;
    if ((supplier.is_refused || may_link_by_script(supplier.package)) &&
        supplier.reach >= OPTIONALLY)
        return supplier.reach;
    if (lacks[OPTIONALLY] && (is_for_plugin || !supplier.package))
        return OPTIONALLY;
    if (supplier.is_refused)
        return supplier.reach;
    return lacks[INDIRECTLY] && !supplier.reach ? INDIRECTLY : NOT_DECLARED;
}

bool has_absent_dependency(struct dependencies *dependencies)
{
    if (dependencies->own.format->reaches_dependencies_by_path)
        return false;
    lock_resolved(dependencies);
    pthread_mutex_unlock(&dependencies->lock);
    const bool *lacks = dependencies->lacks;
    return lacks[DIRECTLY] || lacks[OPTIONALLY] || lacks[INDIRECTLY] || dependencies->refuses_any;
}

/* A dependency that is not here may replace a package that comes by way of another dependency. */
bool stand_in_has_library(void *data, const struct loader *loader, const struct binary *library,
                          const char *path)
{
    struct dependencies *dependencies = data;
    const char *soname = library->object ? library->object->dynamic.soname : NULL;
    const char *name = soname ? soname : base_name(path);
    if (is_of_own_libc(dependencies->own.format, loader, name) ||
        is_added_to_root(&loader->target->root, path))
        return true;
    /* A tag such as linux_x86_64 promises nothing, and leaves a wheel to the system's folders. */
    if (dependencies->own.declared.platform_tags)
        return starts_with(path, "/usr/") || is_in_default_folder(loader, path);
    if (!dependencies->own.format->has_database)
        return false;
    struct supplier supplier = supplier_of(dependencies, loader->target, base_name(path), path);
    return supplier.reach && !supplier.is_refused &&
           (supplier.reach >= OPTIONALLY || !dependencies->lacks[DIRECTLY]);
}

const struct library_terms *terms_of_supplier(struct dependencies *dependencies,
                                              struct supplier supplier, const char *soname)
{
    struct arena *arena = &dependencies->arena;
    char key[PATH_MAX];
    snprintf(key, sizeof key, "%p %s", (const void *)supplier.package, soname);
    lock_resolved(dependencies);
    struct library_terms *terms = map_get(&dependencies->terms, key);
    if (!terms && (terms = arena_new(arena, struct library_terms, 1))) {
        *terms = terms_of(supplier.catalog, supplier.package, soname, arena);
        map_add(arena, &dependencies->terms, arena_text(arena, key), terms);
    }
    pthread_mutex_unlock(&dependencies->lock);
    return terms;
}

const struct symbol_record *record_of_import(const struct library_terms *terms,
                                             const struct symbols *symbols, size_t index)
{
    char key[PATH_MAX];
    const char *version = symbol_version_name(symbols, index);
    snprintf(key, sizeof key, "%.3000s@%.1024s", symbol_name(symbols, index),
             version ? version : "Base");
    return map_get(&terms->symbols, key);
}

/* The folder nvidia is that of nvidia-cublas-cu12, and numpy.libs that of numpy. */
static bool is_folder_of(const char *folder, const char *name)
{
    size_t length = 0;
    while (folder[length] && (folder[length] == name[length] ||
                              (strchr("_.", folder[length]) && name[length] == '-')))
        length++;
    return length > 1 && strchr("-_.", folder[length]) && strchr("-_.", name[length]);
}

bool leads_to_dependency(const struct dependencies *dependencies, const char *search_path,
                         struct arena *arena)
{
    text_list elements = split_text(arena, lower_case(arena, search_path), ":", false);
    list_each (element, elements) {
        text_list folders = split_text(
            arena, strstr(*element, "origin") ? strstr(*element, "/..") : NULL, "/", false);
        list_each (folder, folders)
            list_each (dependency, dependencies->own.declared.dependencies)
                if (is_folder_of(*folder, base_name(dependency->choices.items[0].name)) &&
                    !(dependencies->own.declared.name &&
                      is_folder_of(*folder, base_name(dependencies->own.declared.name)) &&
                      strlen(*folder) >= strlen(base_name(dependencies->own.declared.name))))
                    return true;
    }
    return false;
}
