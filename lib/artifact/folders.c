/*
 * The packages that a folder yields: those with the usual names at any depth, and any archive or
 * image that lies directly in a folder that was named.
 */
#include "artifact/artifact.h"

struct search {
    struct sorting *sorting;
    const struct root *root;
    struct input top;
    struct arena arena;
    LIST(struct file) folders;
};

/* What a system or an environment keeps, such as a cache of downloads, is not what is shipped. */
static bool has_packages_as_data(struct search *search, const char *path, entry_list entries)
{
    bool has_libraries = false;
    list_each (entry, entries) {
        if (same_text(entry->name, "conda-meta") || same_text(entry->name, "pyvenv.cfg"))
            return true;
        has_libraries |= same_text(entry->name, "lib") || same_text(entry->name, "lib64");
    }
    return has_libraries && has_own_loader(search->root, path, &search->sorting->arena);
}

/* Opening each program of a folder such as /usr/bin a second time would take a tenth longer. */
static bool is_archive(const struct search *search, const char *path)
{
    struct found found;
    if ((is_in_program_folder(path) && !strchr(base_name(path), '.')) ||
        root_find_typed(search->root, path, &found))
        return false;
    return is_package(&found.file) ||
           (S_ISREG(found.file.status.mode) && is_named_as_archive(path));
}

static void search_folder(struct search *search, struct file folder, bool was_named)
{
    struct arena *lasting = &search->sorting->arena, scratch = {0};
    const char *slash = *base_name(folder.path) ? "/" : "";
    entry_list entries;
    bool is_certain;
    if (file_list(&folder, &scratch, &entries) ||
        has_packages_as_data(search, folder.path, entries))
        entries.count = 0;
    list_each (entry, entries) {
        bool is_folder = S_ISDIR(entry->type);
        bool is_named = !is_folder && format_by_name(entry->name, &is_certain);
        if (!is_folder && !is_named && !was_named)
            continue;
        const char *path = arena_join(&search->arena, folder.path, slash, entry->name);
        if (is_named || (was_named && is_archive(search, path)))
            list_add(lasting, &search->sorting->packed,
                     (struct input){arena_text(lasting, path), search->top.host, .is_found = true,
                                    .may_be_any_archive = was_named});
        else if (is_folder)
            list_add(&search->arena, &search->folders,
                     (struct file){
                         path, folder.fs,
                         .fs_path = arena_join(&search->arena, folder.fs_path, "/", entry->name)});
    }
    lasting->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

/* A folder that cannot be read is reported when its files are listed. */
void find_packages(struct sorting *sorting, struct input folder)
{
    struct search search = {sorting, &sorting->target->root, .top = folder};
    struct found found;
    if (root_find_as_folder(search.root, folder.path, &found) || !S_ISDIR(found.file.status.mode))
        return;
    found.file.path = folder.path;
    search_folder(&search, found.file, !folder.is_found);
    for (size_t i = 0; i < search.folders.count; i++)
        search_folder(&search, search.folders.items[i], false);
    sorting->arena.exhausted |= search.arena.exhausted;
    arena_release(&search.arena);
}
