#include "bundle/edit.h"

#include "bundle/items.h"
#include "bundle/patchelf.h"
#include "bundle/paths.h"
#include "bundle/stage.h"

/* What follows $ORIGIN at the start of an element, or NULL. */
static const char *after_origin(const char *element)
{
    static const char *const tokens[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        if (lies_in(element, tokens[i]))
            return element + strlen(tokens[i]);
    return NULL;
}

/* Each folder on the way must be there, as the kernel wants it. */
static const struct item *folder_of_element(struct bundle *bundle, const struct item *owner,
                                            const char *element)
{
    const struct item *folder = after_origin(element) ? owner->folder : NULL;
    text_list names = split_text(&bundle->arena, after_origin(element), "/", false);
    list_each (name, names) {
        if (folder && same_text(*name, ".."))
            folder = same_text(folder->path, RELOCATABLE_FOLDER) ? NULL : folder->folder;
        else if (folder && !same_text(*name, "."))
            folder = item_at(bundle, path_in(&bundle->arena, folder->path, *name));
    }
    return folder;
}

struct search_path {
    text_list kept; /* the elements that start at $ORIGIN */
    bool has_others, is_rpath;
};

static struct search_path search_path_of(struct bundle *bundle, const struct object *object)
{
    const struct dynamic *dynamic = &object->dynamic;
    const char *text = dynamic->runpath ? dynamic->runpath : dynamic->rpath;
    struct search_path path = {.is_rpath = dynamic->rpath && !dynamic->runpath};
    text_list elements = split_text(&bundle->arena, text && *text ? text : NULL, ":", true);
    list_each (element, elements) {
        if (after_origin(*element))
            list_add(&bundle->arena, &path.kept, *element);
        else
            path.has_others = true;
    }
    return path;
}

/* Whether the first file of the library's name that the elements lead to is that library. */
static bool leads_to(struct bundle *bundle, const struct item *owner, text_list elements,
                     const struct item *library)
{
    list_each (element, elements) {
        const struct item *folder = folder_of_element(bundle, owner, *element);
        const struct item *found =
            folder
                ? item_at(bundle, path_in(&bundle->arena, folder->path, base_name(library->path)))
                : NULL;
        if (found)
            return found == library;
    }
    return false;
}

static bool inherits_path_to(struct bundle *bundle, const struct wanted *wanted)
{
    struct object *owner =
        wanted->path_owner ? object_open(&wanted->path_owner->original, &bundle->failure) : NULL;
    bool leads_there = owner && leads_to(bundle, wanted->path_owner,
                                         search_path_of(bundle, owner).kept, wanted->library);
    object_close(owner);
    return leads_there;
}

static bool finds_all(struct bundle *bundle, const struct item *item, text_list elements)
{
    list_each (wanted, item->wanted)
        if (!leads_to(bundle, item, elements, wanted->library) && !inherits_path_to(bundle, wanted))
            return false;
    return true;
}

/* A folder that is missing goes last, unless a namesake of the library would then win. */
static text_list with_folder_of(struct bundle *bundle, const struct item *item, text_list elements,
                                const struct item *library)
{
    struct arena *arena = &bundle->arena;
    const char *way = relative_path(arena, item->folder->path, library->folder->path);
    const char *element = arena_join(arena, "$ORIGIN", *way ? "/" : "", way);
    text_list first = {0}, last = {0};
    list_add(arena, &first, element);
    list_each (other, elements) {
        list_add(arena, &first, *other);
        list_add(arena, &last, *other);
    }
    list_add(arena, &last, element);
    return leads_to(bundle, item, last, library) ? last : first;
}

static const char *new_search_path(struct bundle *bundle, const struct item *item,
                                   text_list elements)
{
    const char *text = "";
    list_each (wanted, item->wanted)
        if (!leads_to(bundle, item, elements, wanted->library))
            elements = with_folder_of(bundle, item, elements, wanted->library);
    list_each (element, elements)
        text = arena_join(&bundle->arena, text, *text ? ":" : "", *element);
    return text;
}

static void set_search_path(struct bundle *bundle, struct item *item, struct search_path path)
{
    const char *text = new_search_path(bundle, item, path.kept);
    /* Libraries further down may count on inheriting a DT_RPATH, so that stays one. */
    if (!*text)
        run_patchelf(bundle, item, (const char *[]){"--remove-rpath", NULL});
    else
        run_patchelf(
            bundle, item,
            (const char *[]){"--set-rpath", text, path.is_rpath ? "--force-rpath" : NULL, NULL});
}

static void edit_copy(struct bundle *bundle, struct item *item)
{
    struct object *object = object_open(&item->original, &bundle->failure);
    if (!object)
        return;
    list_each (need, object->dynamic.needs)
        if (strchr(need->value, '/'))
            run_patchelf(
                bundle, item,
                (const char *[]){"--replace-needed", need->value, base_name(need->value), NULL});
    struct search_path path = search_path_of(bundle, object);
    if (path.has_others || !finds_all(bundle, item, path.kept))
        set_search_path(bundle, item, path);
    object_close(object);
}

void edit_copies(struct bundle *bundle)
{
    list_each (item, bundle->items.all)
        if ((*item)->is_loaded && is_sound(bundle) && !is_interrupted(bundle))
            edit_copy(bundle, *item);
}
