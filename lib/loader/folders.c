/* The folders of search lists. Which of them exist is asked once for all processes. */
#include <ctype.h>
#include <stdio.h>

#include "loader/loader.h"

void add_folder(struct loader *loader, struct arena *arena, folder_list *list, const char *path)
{
    struct arena *lasting = &loader->target->known.arena;
    char key[PATH_MAX];
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    if (length + 2 > sizeof key)
        return;
    memcpy(key, path, length);
    key[length] = *path ? '/' : '\0';
    key[length + 1] = '\0';

    struct folder *folder = map_get(&loader->folders, key);
    if (!folder && (folder = arena_new(lasting, struct folder, 1))) {
        folder->path = arena_text(lasting, key);
        map_add(lasting, &loader->folders, folder->path, folder);
    }
    if (folder)
        list_add(arena, list, folder);
}

void add_default_folders(struct loader *loader, const char *names, const char *separators)
{
    struct eltool_target *target = loader->target;
    struct arena *arena = &target->known.arena;
    text_list parts = split_text(arena, names, separators, false);
    list_each (name, parts)
        add_folder(loader, arena, &loader->defaults, root_join(&target->root, arena, *name));
}

static const char *existing_subfolder(struct loader *loader, const char *parent, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s/", parent, name) >= (int)sizeof path ||
        !target_has_folder(loader->target, path, NULL))
        return NULL;
    return arena_text(&loader->target->known.arena, path);
}

/* Each choice from the legacy names is a subfolder, and one with a name precedes one without it. */
static void add_legacy_places(struct loader *loader, struct folder *folder, const char *parent,
                              size_t first_name)
{
    for (size_t i = first_name; i < loader->legacy_names.count; i++) {
        const char *path = existing_subfolder(loader, parent, loader->legacy_names.items[i]);
        if (path)
            add_legacy_places(loader, folder, path, i + 1);
    }
    list_add(&loader->target->known.arena, &folder->places, parent);
}

static void add_hwcaps_places(struct loader *loader, struct folder *folder)
{
    const char *parent =
        loader->wish.hwcaps.count ? existing_subfolder(loader, folder->path, "glibc-hwcaps") : NULL;
    if (!parent)
        return;
    list_each (name, loader->wish.hwcaps) {
        const char *path = existing_subfolder(loader, parent, *name);
        if (path)
            list_add(&loader->target->known.arena, &folder->places, path);
    }
}

text_list folder_places(struct loader *loader, struct folder *folder)
{
    if (!folder->examined && target_has_folder(loader->target, folder->path, NULL)) {
        add_hwcaps_places(with_processor(loader), folder);
        add_legacy_places(loader, folder, folder->path, 0);
    }
    folder->examined = true;
    return folder->places;
}

/* Some file systems ignore case, so a name counts as listed if it is in any case. */
static const char *folded(const char *name, char key[NAME_MAX + 1])
{
    size_t length = 0;
    for (; name[length] && length < NAME_MAX; length++)
        key[length] = (char)(name[length] & 0x80 ? '?' : tolower(name[length]));
    key[length] = '\0';
    return key;
}

struct listing {
    struct file_id id;
    struct map names;
};

/* NULL if it cannot be read. One folder can be spelt in many ways, so it is known by its inode. */
static const struct listing *listing_of(struct eltool_target *target, const char *path)
{
    struct arena *arena = &target->known.arena;
    struct file_id id;
    char key[NAME_MAX + 1];
    if (!target_has_folder(target, path, &id))
        return NULL;
    struct listing *listing = map_get_bytes(&target->known.listings, &id, sizeof id);
    if (listing)
        return listing;
    text_list names = list_folder(&target->root, arena, path, "[!.]*");
    /* Any folder that can be read has a dot in it. */
    if ((!names.count && !list_folder(&target->root, arena, path, ".").count) ||
        !(listing = arena_new(arena, struct listing, 1)))
        return NULL;
    listing->id = id;
    list_each (name, names)
        map_add(arena, &listing->names, arena_text(arena, folded(*name, key)), listing);
    map_add_bytes(arena, &target->known.listings, &listing->id, sizeof id, listing);
    return listing;
}

bool folder_lacks(struct loader *loader, struct folder *folder, const char *name)
{
    char key[NAME_MAX + 1];
    if (folder->places.count != 1 || !*name || *name == '.' || strnlen(name, NAME_MAX) == NAME_MAX)
        return false;
    if (++folder->searches == SEARCHES_BEFORE_LISTING)
        folder->listing = listing_of(loader->target, folder->path);
    return folder->listing && !map_get(&folder->listing->names, folded(name, key));
}
