/* Setting the search paths of the copies in a relocatable folder, with patchelf. */

#include "bundle/items.h"
#include "bundle/paths.h"
#include "bundle/stage.h"
#include "bundle/steps.h"

/* What an element that starts at $ORIGIN leads to in the bundle, or NULL. */
static const struct item *item_from_origin(struct bundle *bundle, const struct item *owner,
                                           const char *element)
{
    const char *rest = after_origin(element);
    return rest ? item_reached_by(bundle, arena_join(&bundle->arena, owner->folder->path, "", rest))
                : NULL;
}

/* A search path that climbs out of the bundle would find whatever lies beside the bundle. */
static bool moves_with(struct bundle *bundle, const struct item *owner, const char *element)
{
    const char *rest = after_origin(element);
    size_t depth =
        split_text(&bundle->arena, name_in_output(bundle, owner->folder), "/", false).count;
    text_list names = split_text(&bundle->arena, rest, "/", false);
    list_each (name, names) {
        if (same_text(*name, "..") && !depth)
            return false;
        if (same_text(*name, ".."))
            depth--;
        else if (!same_text(*name, "."))
            depth++;
    }
    return rest;
}

static const char *element_for(struct bundle *bundle, const struct item *owner,
                               const struct item *folder)
{
    const char *way = relative_path(&bundle->arena, owner->folder->path, folder->path);
    return arena_join(&bundle->arena, "$ORIGIN", *way ? "/" : "", way);
}

/* Where the added files of the source's folder have gone, or NULL. dlopen may look for them. */
static const struct item *added_folder_for(struct bundle *bundle, const struct item *owner,
                                           const char *element)
{
    struct arena *arena = &bundle->arena;
    const struct root *root = &bundle->source->root;
    const char *rest = after_origin(element);
    const char *path = rest ? arena_join(arena, folder_of(arena, owner->source), "", rest)
                            : root_join(root, arena, element);
    struct found found;
    return resolve_path(root, path, 0, &found) ? NULL
                                               : map_get(&bundle->added_folders, found.file.path);
}

struct search_path {
    text_list elements; /* all start at $ORIGIN */
    bool is_changed, is_rpath;
};

static struct search_path search_path_of(struct bundle *bundle, const struct item *item,
                                         const struct object *object)
{
    const struct dynamic *dynamic = &object->dynamic;
    const char *text = dynamic->runpath ? dynamic->runpath : dynamic->rpath;
    struct search_path path = {.is_rpath = dynamic->rpath && !dynamic->runpath};
    text_list elements = split_text(&bundle->arena, text && *text ? text : NULL, ":", true);
    list_each (element, elements) {
        if (moves_with(bundle, item, *element)) {
            list_add(&bundle->arena, &path.elements, *element);
            continue;
        }
        path.is_changed = true;
        const struct item *folder = added_folder_for(bundle, item, *element);
        if (folder)
            list_add(&bundle->arena, &path.elements, element_for(bundle, item, folder));
    }
    return path;
}

/* The first file of the library's name that the elements lead to, or NULL. */
static const struct item *search(struct bundle *bundle, const struct item *owner,
                                 text_list elements, const struct wanted *wanted)
{
    list_each (element, elements) {
        const char *path = path_in(&bundle->arena, *element, base_name(wanted->name));
        const struct item *found = item_from_origin(bundle, owner, path);
        if (found)
            return found;
    }
    return NULL;
}

/* Whether the library is needed by a path from $ORIGIN that still leads there. */
static bool is_reached_directly(struct bundle *bundle, const struct item *item,
                                const struct wanted *wanted)
{
    return item_from_origin(bundle, item, wanted->name) == wanted->library;
}

static bool finds_all(struct bundle *bundle, const struct item *item, text_list elements)
{
    list_each (wanted, item->wanted) {
        const struct item *found = search(bundle, item, elements, wanted);
        bool is_found = found ? found == wanted->library : wanted->is_inherited;
        if (!is_found && !is_reached_directly(bundle, item, wanted))
            return false;
    }
    return true;
}

/* A folder that is missing goes last, unless a namesake of the library would then win. */
static text_list leading_to(struct bundle *bundle, const struct item *item, text_list elements,
                            const struct wanted *wanted)
{
    const struct item *found = search(bundle, item, elements, wanted);
    if (found == wanted->library)
        return elements;
    const char *element = element_for(bundle, item, wanted->library->folder);
    text_list longer = {0};
    if (found)
        list_add(&bundle->arena, &longer, element);
    list_each (other, elements)
        if (!same_text(*other, element))
            list_add(&bundle->arena, &longer, *other);
    if (!found)
        list_add(&bundle->arena, &longer, element);
    return longer;
}

/* The search path leads to all that is wanted, since a file with DT_RUNPATH inherits nothing. */
static const char *new_search_path(struct bundle *bundle, const struct item *item,
                                   text_list elements)
{
    const char *text = "";
    list_each (wanted, item->wanted)
        elements = leading_to(bundle, item, elements, wanted);
    list_each (element, elements)
        text = arena_join(&bundle->arena, text, *text ? ":" : "", *element);
    return text;
}

static void set_search_path(struct bundle *bundle, struct item *item, struct search_path path)
{
    const char *text = new_search_path(bundle, item, path.elements);
    /* Libraries further down may count on inheriting a DT_RPATH, so that stays one. */
    if (!*text)
        run_patchelf(bundle, item, (const char *[]){"--remove-rpath", NULL});
    else
        run_patchelf(
            bundle, item,
            (const char *[]){"--set-rpath", text, path.is_rpath ? "--force-rpath" : NULL, NULL});
}

static bool may_stay(struct bundle *bundle, const struct item *item, const char *needed)
{
    list_each (wanted, item->wanted)
        if (same_text(wanted->name, needed) && is_reached_directly(bundle, item, wanted))
            return true;
    return !strchr(needed, '/');
}

static void edit_copy(struct bundle *bundle, struct item *item)
{
    struct object *object = object_open(&item->original, &bundle->failure);
    if (!object)
        return;
    list_each (need, object->dynamic.needs)
        if (!may_stay(bundle, item, need->value))
            run_patchelf(
                bundle, item,
                (const char *[]){"--replace-needed", need->value, base_name(need->value), NULL});
    struct search_path path = search_path_of(bundle, item, object);
    if (path.is_changed || !finds_all(bundle, item, path.elements))
        set_search_path(bundle, item, path);
    object_close(object);
}

void edit_copies(struct bundle *bundle)
{
    list_each (item, bundle->items.all)
        if ((*item)->is_loaded && is_sound(bundle) && !is_interrupted(bundle))
            edit_copy(bundle, *item);
}
