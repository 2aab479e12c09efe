#include "system/ldconfig.h"

#include "fs/overlay.h"
#include "path/root.h"
#include "system/folders.h"

bool is_cached_by_name(const char *name)
{
    return (starts_with(name, "lib") || starts_with(name, "ld-")) && strstr(name, ".so");
}

static const char *soname_of(struct eltool_target *target, const char *path)
{
    struct arena *arena = &target->arena;
    struct eltool_error error = {0};
    struct found found;
    if (root_find(&target->root, arena_join(arena, target->root.path, "/", path), &found))
        return NULL;
    struct object *object = object_open(&found.file, &error);
    const char *soname = object ? arena_text(arena, object->dynamic.soname) : NULL;
    arena->exhausted |= error.status == ELTOOL_NO_MEMORY;
    object_close(object);
    return soname;
}

/* Of the files with one SONAME, the link leads to that with the highest version. */
static bool takes_link(const struct fs *fs, const char *link, const char *name)
{
    char text[PATH_MAX];
    int failure = fs->read_link(fs, link, text);
    return failure == ENOENT || (!failure && strverscmp(name, base_name(text)) > 0);
}

static void link_soname(struct eltool_target *target, const char *folder, const char *name)
{
    struct arena *arena = &target->arena;
    struct overlay *overlay = target->root.overlay;
    const char *path = arena_join(arena, folder, "/", name);
    const char *soname = is_cached_by_name(name) ? soname_of(target, path) : NULL;
    /* Any link counts as its library does, but for the linker's libfoo.so. */
    char text[PATH_MAX];
    if (soname && starts_with(soname, name) && matches_glob("*.so", name) &&
        !overlay->fs.read_link(&overlay->fs, path, text))
        return;
    if (!soname || !*soname || same_text(soname, name) || strchr(soname, '/'))
        return;
    const char *link = arena_join(arena, folder, "/", soname);
    if (takes_link(&overlay->fs, link, name))
        lay_over(overlay, link, (struct upper_file){.source.status.mode = S_IFLNK, .link = name});
}

static void link_sonames_in(struct eltool_target *target, const char *path)
{
    struct found found;
    if (root_find(&target->root, path, &found) || found.file.fs != target->root.fs)
        return;
    entry_list entries = upper_entries(target->root.overlay, found.file.fs_path);
    list_each (entry, entries)
        link_soname(target, found.file.fs_path, entry->name);
}

bool link_sonames(struct eltool_target *target, struct eltool_error *error)
{
    static const char *const trusted[] = {"/lib", "/usr/lib", "/lib64", "/usr/lib64"};
    struct arena *arena = &target->known.arena;
    text_list folders = read_configured_folders(target);
    for (size_t i = 0; i < COUNT_OF(trusted); i++) {
        const char *folder = root_join(&target->root, arena, trusted[i]);
        text_list multiarch = root_names(&target->root, arena, folder, "*-linux-gnu*");
        list_add(arena, &folders, folder);
        list_each (name, multiarch)
            list_add(arena, &folders, arena_join(arena, folder, "/", *name));
    }
    list_each (folder, folders)
        link_sonames_in(target, *folder);
    return arena_held(arena, NULL, error) && arena_held(&target->arena, NULL, error);
}

folder_list cached_folders(struct loader *loader)
{
    text_list paths = configured_folders(loader);
    if (!loader->cached_folders.count)
        list_each (path, paths)
            add_folder(loader, &loader->target->known.arena, &loader->cached_folders, *path);
    return loader->cached_folders;
}
