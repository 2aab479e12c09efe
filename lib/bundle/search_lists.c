/*
 * A library that only the source's cache or LD_LIBRARY_PATH finds must still be found. The source's
 * own cache would tell of all else that is installed there, so the bundle gets a new list: an
 * ld.so.cache for glibc, and for musl its list of folders.
 */
#include "bundle/steps.h"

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

/*
 * A relative search path starts at the working directory, which will be another. The paths of the
 * files in a relocatable folder do not lead to what its target supplies.
 */
static bool is_found_by_file(const struct bundle *bundle, const struct request *request)
{
    bool by_search_path =
        request->found_by == ELTOOL_FOUND_BY_RPATH || request->found_by == ELTOOL_FOUND_BY_RUNPATH;
    if (bundle->options.relocatable)
        return false;
    return request->found_by == ELTOOL_FOUND_BY_DIRECT ||
           (by_search_path && *request->opened_as == '/');
}

static const char *absolute(struct bundle *bundle, const char *path)
{
    char folder[PATH_MAX];
    if (*path != '/' && getcwd(folder, sizeof folder))
        path = path_in(&bundle->arena, folder, path);
    return arena_text(&bundle->arena, own_path(bundle, path));
}

bool keep_findable(struct bundle *bundle, const struct loader *loader,
                   const struct request *request)
{
    struct arena *arena = &bundle->arena;
    struct search_list *list = is_found_by_file(bundle, request) ? NULL : list_of(bundle, loader);
    /* musl's default folders are those of the list, so there it is always needed. */
    if (!list || (list->is_cache && is_in_defaults(loader, request->opened_as)))
        return false;
    const char *name = base_name(request->name);
    uint32_t flags = loader->machine->cache_flags[0];
    if (map_add(arena, &list->has_entry, text_of(bundle, "%u %s", flags, name), list))
        list_add(arena, &list->entries,
                 (struct ldcache_entry){arena_text(arena, name),
                                        absolute(bundle, request->opened_as), flags});
    return list->is_cache;
}

static bool has_text(text_list texts, const char *text)
{
    list_each (other, texts)
        if (same_text(*other, text))
            return true;
    return false;
}

/* The folders of LD_LIBRARY_PATH come before the default folders, as at the source. */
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
    if (!list->entries.count || item_at(bundle, list->path))
        return;
    struct purpose purpose = {
        text_of(bundle, "made so that %s is found", list->entries.items[0].name),
        bundle->options.relocatable};
    struct span bytes = list->is_cache ? ldcache_make(arena, list->entries, list->swapped)
                                       : list_folders(arena, list);
    if (stage_bytes(bundle, bytes, &contents))
        add_made_item(bundle, list->path, &contents, purpose);
}

void make_search_lists(struct bundle *bundle)
{
    list_each (list, bundle->search_lists)
        make_search_list(bundle, *list);
}
