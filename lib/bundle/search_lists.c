#include "bundle/search_lists.h"

#include <unistd.h>

#include "bundle/items.h"
#include "bundle/paths.h"
#include "bundle/stage.h"
#include "system/folders.h"

struct search_list {
    const char *path;
    bool is_cache, swapped;
    text_list defaults; /* the target's own names, without a last slash */
    ldcache_entry_list entries;
    struct map has_entry;
    const char *needed_for; /* a library that would not be found without it */
};

static struct search_list *list_of(struct bundle *bundle, const struct loader *loader)
{
    struct arena *arena = &bundle->arena;
    const char *path = loader->cache_name ? loader->cache_name : loader->defaults_name;
    struct search_list *list = map_get(&bundle->search_lists_by_name, path);
    if (list || !(list = arena_new(arena, struct search_list, 1)))
        return list;
    *list = (struct search_list){arena_text(arena, path), loader->cache_name,
                                 .swapped = loader->swapped};
    list_each (folder, loader->defaults)
        list_add(arena, &list->defaults, folder_of(arena, own_path(bundle, (*folder)->path)));
    map_add(arena, &bundle->search_lists_by_name, list->path, list);
    list_add(arena, &bundle->search_lists, list);
    return list;
}

static bool is_in_defaults(const struct loader *loader, const char *path)
{
    list_each (folder, loader->defaults) {
        const char *rest =
            starts_with(path, (*folder)->path) ? path + strlen((*folder)->path) : "/";
        if (!strchr(rest, '/') || starts_with(rest, "glibc-hwcaps/"))
            return true;
    }
    return false;
}

/* A relative search path starts at the working directory, which will be another. */
static bool is_found_by_file(const struct bundle *bundle, const struct request *request)
{
    bool by_search_path =
        request->found_by == ELTOOL_FOUND_BY_RPATH || request->found_by == ELTOOL_FOUND_BY_RUNPATH;
    return request->found_by == ELTOOL_FOUND_BY_DIRECT ||
           (by_search_path && *request->opened_as == '/' && !bundle->options.relocatable);
}

static const char *absolute(struct bundle *bundle, const char *path)
{
    char folder[PATH_MAX];
    bool is_relative = *path != '/' && getcwd(folder, sizeof folder);
    return is_relative ? path_in(&bundle->arena, folder, path)
                       : arena_text(&bundle->arena, own_path(bundle, path));
}

void keep_findable(struct bundle *bundle, const struct loader *loader,
                   const struct request *request)
{
    struct arena *arena = &bundle->arena;
    struct search_list *list = is_found_by_file(bundle, request) ? NULL : list_of(bundle, loader);
    if (!list)
        return;
    struct ldcache_entry entry = {arena_text(arena, request->name),
                                  absolute(bundle, request->opened_as),
                                  loader->machine->cache_flags[0]};
    /* musl's default folders are those of the list, so there it is always needed. */
    bool is_needed = !list->is_cache || !is_in_defaults(loader, request->opened_as);
    if (!is_needed ||
        !map_add(arena, &list->has_entry, text_of(bundle, "%u %s", entry.flags, entry.name), list))
        return;
    list_add(arena, &list->entries, entry);
    list->needed_for = list->needed_for ? list->needed_for : entry.name;
}

static bool has_text(text_list texts, const char *text)
{
    list_each (other, texts)
        if (same_text(*other, text))
            return true;
    return false;
}

/* Those of LD_LIBRARY_PATH come before the default ones, as they did. */
static struct span list_folders(struct arena *arena, const struct search_list *list)
{
    text_list folders = {0};
    const char *text = "";
    list_each (entry, list->entries) {
        const char *folder = folder_of(arena, entry->path);
        if (!has_text(folders, folder) && !has_text(list->defaults, folder))
            list_add(arena, &folders, folder);
    }
    list_each (folder, list->defaults)
        list_add(arena, &folders, *folder);
    list_each (folder, folders)
        text = arena_join(arena, text, *folder, "\n");
    return (struct span){(const unsigned char *)text, strlen(text)};
}

/* A list that the user has added stays as it is. */
static void make_search_list(struct bundle *bundle, const struct search_list *list)
{
    struct arena *arena = &bundle->arena;
    struct file contents;
    if (!list->needed_for || item_at(bundle, list->path))
        return;
    struct span bytes = list->is_cache ? ldcache_make(arena, list->entries, list->swapped)
                                       : list_folders(arena, list);
    struct purpose purpose = {text_of(bundle, "made so that %s is found", list->needed_for),
                              bundle->options.relocatable};
    if (stage_bytes(bundle, bytes, &contents))
        add_made_item(bundle, list->path, &contents, purpose);
}

void make_search_lists(struct bundle *bundle)
{
    list_each (list, bundle->search_lists)
        make_search_list(bundle, *list);
}
