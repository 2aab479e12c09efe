#include "system/folders.h"

#include <ctype.h>
#include <stdio.h>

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

bool is_in_default_folder(const struct loader *loader, const char *path)
{
    list_each (folder, loader->defaults)
        if (starts_with(path, (*folder)->path))
            return true;
    return false;
}

static bool find_folder(const struct eltool_target *target, const char *path, struct found *found)
{
    return !root_find(&target->root, *path ? path : ".", found) && S_ISDIR(found->file.status.mode);
}

static const char *existing_subfolder(struct loader *loader, struct folder *folder,
                                      const char *parent, const char *name)
{
    char path[PATH_MAX];
    struct found found;
    if (snprintf(path, sizeof path, "%s%s/", parent, name) >= (int)sizeof path)
        return NULL;
    bool exists = find_folder(loader->target, path, &found);
    folder->examination_steps += found.steps;
    return exists ? arena_text(&loader->target->known.arena, path) : NULL;
}

/* Each choice of legacy names is a subfolder. A path with a name precedes the path without. */
static void add_legacy_places(struct loader *loader, struct folder *folder, const char *parent,
                              size_t first_name)
{
    text_list names = loader_processor(loader)->legacy_names;
    for (size_t i = first_name; i < names.count; i++) {
        const char *path = existing_subfolder(loader, folder, parent, names.items[i]);
        if (path)
            add_legacy_places(loader, folder, path, i + 1);
    }
    list_add(&loader->target->known.arena, &folder->places, parent);
}

static void add_hwcaps_places(struct loader *loader, struct folder *folder)
{
    text_list names = loader_processor(loader)->hwcaps;
    const char *parent =
        names.count ? existing_subfolder(loader, folder, folder->path, "glibc-hwcaps") : NULL;
    if (!parent)
        return;
    list_each (name, names) {
        const char *path = existing_subfolder(loader, folder, parent, *name);
        if (path)
            list_add(&loader->target->known.arena, &folder->places, path);
    }
}

void examine_folder(struct loader *loader, struct folder *folder)
{
    struct found found;
    if (folder->examined)
        return;
    bool exists = find_folder(loader->target, folder->path, &found);
    folder->examined = true;
    folder->steps = folder->examination_steps = found.steps;
    if (exists) {
        add_hwcaps_places(loader, folder);
        add_legacy_places(loader, folder, folder->path, 0);
    }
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

static const struct listing *read_listing(struct knowledge *known, const struct file *folder)
{
    struct arena scratch = {0};
    entry_list entries = {0};
    char key[NAME_MAX + 1];
    int failure = folder->fs->list(folder->fs, folder->fs_path, &scratch, &entries);
    struct listing *listing =
        failure || scratch.exhausted ? NULL : arena_new(&known->arena, struct listing, 1);
    if (listing) {
        listing->id = folder->status.id;
        list_each (entry, entries)
            map_add(&known->arena, &listing->names,
                    arena_text(&known->arena, folded(entry->name, key)), listing);
        map_add_bytes(&known->arena, &known->listings, &listing->id, sizeof listing->id, listing);
    }
    arena_release(&scratch);
    return listing;
}

/* NULL if the folder cannot be read. A folder has many spellings, so its identity is the key. */
static const struct listing *listing_of(struct eltool_target *target, const char *path)
{
    struct found found;
    if (!find_folder(target, path, &found))
        return NULL;
    const struct file_id *id = &found.file.status.id;
    const struct listing *listing = map_get_bytes(&target->known.listings, id, sizeof *id);
    return listing ? listing : read_listing(&target->known, &found.file);
}

bool folder_lacks(struct loader *loader, struct folder *folder, const char *name)
{
    char key[NAME_MAX + 1];
    if (folder->places.count != 1 || !*name || *name == '.' || strnlen(name, NAME_MAX) == NAME_MAX)
        return false;
    /* A path that is too long ends the search of a list, as an absent file does not. */
    if (strlen(folder->path) + strlen(name) >= PATH_MAX)
        return false;
    if (++folder->searches == SEARCHES_BEFORE_LISTING)
        folder->listing = listing_of(loader->target, folder->path);
    return folder->listing && !map_get(&folder->listing->names, folded(name, key));
}
