#include "check/needs.h"

#include "elf/linkage.h"
#include "path/walk.h"
#include "system/choose.h"

struct link {
    const char *name;
    struct file_id file;
};

struct shipped_file {
    const struct machine *machine;
    struct file_id id;
};

struct collection {
    struct eltool_target *target;
    profile_list profiles;
    struct arena *arena;
    needs_by_machine *all;
    struct eltool_error *error;
    bool is_sound;
    struct map files; /* by their identities */
    LIST(struct link) links;
};

static struct tree_needs *needs_of(struct collection *collection, const struct object *object,
                                   const char *path)
{
    list_each (needs, *collection->all)
        if (needs->machine == object->machine)
            return needs;
    list_add(collection->arena, collection->all,
             (struct tree_needs){object->machine, .first_file = path});
    return collection->arena->exhausted ? NULL
                                        : &collection->all->items[collection->all->count - 1];
}

static bool is_new(struct arena *arena, struct tree_needs *needs, const char *library,
                   const char *part)
{
    struct arena scratch = {0};
    const char *key = arena_join(&scratch, library, "\n", part);
    bool is_known = map_get(&needs->known, key);
    if (!is_known)
        map_add(arena, &needs->known, arena_text(arena, key), needs);
    arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
    return !is_known;
}

static void note_libc(struct collection *collection, struct tree_needs *needs,
                      const struct object *object, const char *path)
{
    struct eltool_error ignored;
    bool has_any = object->interpreter || object->dynamic.needs.count;
    const struct loader *loader = has_any ? loader_for(collection->target, object, &ignored) : NULL;
    if (!loader)
        return;
    const char *name = arena_text(collection->arena, base_name(loader->name));
    map_add(collection->arena, &needs->loaders, name, needs);
    /* One that needs only other libraries goes with either libc. */
    bool needs_libc = object->interpreter;
    list_each (need, object->dynamic.needs)
        needs_libc |= starts_with(need->value, "libc.");
    struct tree_libc *libc = needs->libcs;
    libc += libc->name && !same_text(libc->name, loader->traits.libc_name);
    if (needs_libc && !libc->name)
        *libc = (struct tree_libc){loader->traits.libc_name, path};
}

static void note_versions(struct arena *arena, struct tree_needs *needs, struct object *object,
                          const char *path)
{
    list_each (version, object->versions.needed)
        if (!(version->flags & VER_FLG_WEAK) &&
            is_new(arena, needs, version->library, version->name))
            list_add(arena, &needs->needs,
                     (struct tree_need){
                         arena_text(arena, version->library), arena_text(arena, version->name),
                         arena_text(arena, first_user_of_version(object, version)), .file = path});
}

static void note_barred(struct collection *collection, struct tree_needs *needs,
                        const struct object *object, const char *path)
{
    list_each (profile, collection->profiles) {
        barred_list imports = barred_imports(profile, object, collection->arena);
        list_each (import, imports)
            if (is_new(collection->arena, needs, import->library, profile->name))
                list_add(collection->arena, &needs->needs,
                         (struct tree_need){import->library, NULL, import->symbol, path, profile});
    }
}

static void note_identity(struct collection *collection, const struct object *object)
{
    struct shipped_file *file = arena_new(collection->arena, struct shipped_file, 1);
    if (!file)
        return;
    *file = (struct shipped_file){object->machine, object->file.status.id};
    map_add_bytes(collection->arena, &collection->files, &file->id, sizeof file->id, file);
}

static bool note_object(struct collection *collection, struct object *object, const char *path)
{
    struct arena *arena = collection->arena;
    /* Code for a GPU or for BPF is data to the system. */
    if (!object->machine && !object->interpreter && !object->dynamic.needs.count)
        return true;
    struct tree_needs *needs = needs_of(collection, object, path);
    if (!needs)
        return fail_memory(collection->error, path);
    map_add(arena, &needs->shipped, base_name(path), needs);
    if (object->dynamic.soname)
        map_add(arena, &needs->shipped, arena_text(arena, object->dynamic.soname), needs);
    note_identity(collection, object);
    note_libc(collection, needs, object, path);
    if (!object->dynamic.needs.count)
        return true;
    if (!no_kept_error(&object->versions.damage, path, collection->error) ||
        !object_hash_table(object, collection->error))
        return false;
    list_each (need, object->dynamic.needs)
        if (need->kind != ELTOOL_ENTRY_AUXILIARY && is_new(arena, needs, need->value, ""))
            list_add(arena, &needs->needs,
                     (struct tree_need){arena_text(arena, need->value), .file = path});
    note_versions(arena, needs, object, path);
    note_barred(collection, needs, object, path);
    return object_is_intact(object, collection->error);
}

static bool note_file(struct collection *collection, const char *path)
{
    struct found found;
    int failure = root_find_typed(&collection->target->root, path, &found);
    if (failure)
        return fail_to_find(collection->error, path, failure, &found);
    struct object *object = object_open(&found.file, collection->error);
    bool done = object && object_is_loadable(object, collection->error) &&
                note_object(collection, object, arena_text(collection->arena, path));
    object_close(object);
    return done;
}

/* A library without a SONAME is often needed by the name of a link to it. */
static void note_links(struct collection *collection, const char *path)
{
    struct arena scratch = {0};
    struct found found;
    entry_list entries = {0};
    if (!root_find_as_folder(&collection->target->root, path, &found))
        file_list(&found.file, &scratch, &entries);
    list_each (entry, entries) {
        bool is_link = S_ISLNK(entry->type) && strstr(entry->name, ".so");
        if (is_link && !root_find_typed(&collection->target->root,
                                        arena_join(&scratch, path, "/", entry->name), &found))
            list_add(
                collection->arena, &collection->links,
                (struct link){arena_text(collection->arena, entry->name), found.file.status.id});
    }
    collection->arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

static void ship_links(struct collection *collection)
{
    list_each (link, collection->links) {
        const struct shipped_file *file =
            map_get_bytes(&collection->files, &link->file, sizeof link->file);
        list_each (needs, *collection->all)
            if (file && needs->machine == file->machine)
                map_add(collection->arena, &needs->shipped, link->name, link);
    }
}

static void note_entry(const struct eltool_path *entry, void *data)
{
    struct collection *collection = data;
    if (!collection->is_sound)
        return;
    if (entry->system_error)
        collection->is_sound = fail_system(collection->error, entry->path, entry->system_error);
    else if (entry->is_folder)
        note_links(collection, entry->path);
    else
        collection->is_sound = note_file(collection, entry->path) ||
                               (!entry->named && collection->error->status == ELTOOL_WRONG_KIND);
}

bool collect_needs(struct eltool_target *target, const char *path, profile_list profiles,
                   struct arena *arena, needs_by_machine *all, struct eltool_error *error)
{
    struct collection collection = {target, profiles, arena, all, error, .is_sound = true};
    if (!walk_tree(&target->root, path, note_entry, &collection, error) || !collection.is_sound)
        return false;
    ship_links(&collection);
    return arena_held(arena, path, error);
}
