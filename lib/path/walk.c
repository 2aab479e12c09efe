#include "path/walk.h"

#include <errno.h>

/* A folder that is being walked. Levels form a stack of their own, since a tree has any depth. */
struct level {
    struct arena arena;
    struct level *parent;
    struct file folder;
    entry_list entries;
    size_t next;
};

struct walk {
    struct level *deepest;
    eltool_path_visitor *visit, *visit_link;
    void *data;
};

static bool enter(struct walk *walk, const struct file *folder)
{
    struct level *level = arena_bootstrap(sizeof *level);
    if (!level)
        return false;
    level->parent = walk->deepest;
    level->folder = *folder;
    walk->deepest = level;
    struct eltool_path record = {.path = folder->path, .is_folder = true, .named = !level->parent};
    int failure = file_list(folder, &level->arena, &level->entries);
    record.system_error = failure == ENOTSUP ? 0 : failure;
    if (level->arena.exhausted)
        return false;
    walk->visit(&record, walk->data);
    return true;
}

static void leave(struct walk *walk)
{
    struct level *level = walk->deepest;
    walk->deepest = level->parent;
    arena_release(&level->arena);
}

static const char *path_in(struct arena *arena, const char *folder, const char *name)
{
    return arena_join(arena, folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

/* False if memory has run out. */
static bool visit_entry(struct walk *walk, const struct folder_entry *entry)
{
    struct level *level = walk->deepest;
    bool is_folder = S_ISDIR(entry->type);
    bool is_link = S_ISLNK(entry->type) && walk->visit_link;
    if (!is_folder && !is_link && !S_ISREG(entry->type) && !entry->failure)
        return true;
    struct file file = {.path = path_in(&level->arena, level->folder.path, entry->name),
                        .fs = level->folder.fs};
    if (is_folder)
        file.fs_path = path_in(&level->arena, level->folder.fs_path, entry->name);
    if (level->arena.exhausted)
        return false;
    if (is_folder)
        return enter(walk, &file);
    (is_link ? walk->visit_link : walk->visit)(
        &(struct eltool_path){.path = file.path, .system_error = entry->failure}, walk->data);
    return true;
}

static bool walk_folder(struct walk *walk, const struct file *folder)
{
    bool held = enter(walk, folder);
    while (walk->deepest) {
        struct level *level = walk->deepest;
        if (held && level->next < level->entries.count)
            held = visit_entry(walk, &level->entries.items[level->next++]);
        else
            leave(walk);
    }
    return held;
}

/* For the shell, a link in a root may lead out of the root. */
static bool is_same_in_shell(const char *path, const struct file *folder)
{
    struct found typed;
    return root_find_typed(&no_root, path, &typed) == 0 &&
           same_file(typed.file.status.id, folder->status.id);
}

bool walk_tree(const struct root *root, const char *path, eltool_path_visitor *visit,
               eltool_path_visitor *visit_link, void *data, struct eltool_error *error)
{
    struct found found;
    int failure = root_find_as_folder(root, path, &found);
    if (failure)
        return fail_to_find(error, path, failure, &found);
    if (!S_ISDIR(found.file.status.mode)) {
        visit(&(struct eltool_path){.path = path, .named = true}, data);
        return true;
    }
    bool is_packed = found.mount || (root->package && is_inside(root, found.file.path));
    if (is_packed || is_same_in_shell(path, &found.file))
        found.file.path = path;
    struct walk walk = {.visit = visit, visit_link, .data = data};
    return walk_folder(&walk, &found.file) || fail_memory(error, path);
}
