#include "survey/installed.h"

#include <sys/param.h>

#include "elf/linkage.h"
#include "survey/definers.h"
#include "system/folders.h"
#include "system/ldconfig.h"

enum {
    MOST_SYMBOLS = 200,
    MOST_SYMBOLS_OF_ONE = 20,
    MOST_LIBRARIES = 4000
};

struct scan {
    struct survey *survey;
    const struct machine *machine;
    text_list wanted;
    struct map *found; /* paths, by symbols */
    struct map seen;   /* files, by their identities */
};

static text_list unexplained_symbols(struct survey *survey)
{
    text_list symbols = {0};
    list_each (each, survey->members) {
        const struct member *member = *each;
        size_t most = MIN(symbols.count + MOST_SYMBOLS_OF_ONE, MOST_SYMBOLS);
        list_each (symbol, member->lacking_symbols)
            if (member->placement.faults && symbols.count < most &&
                !definers_of(survey, *symbol).count)
                list_add(&survey->arena, &symbols, *symbol);
    }
    return symbols;
}

/* Each is closed again, or the target would keep a thousand of them mapped. */
static void scan_library(struct scan *scan, const char *path)
{
    struct arena *arena = &scan->survey->arena;
    struct eltool_error error = {0};
    struct found found;
    struct file_id *id = arena_new(arena, struct file_id, 1);
    if (!id || root_find(&scan->survey->target->root, path, &found))
        return;
    *id = found.file.status.id;
    struct object *object = map_add_bytes(arena, &scan->seen, id, sizeof *id, id)
                                ? object_open(&found.file, &error)
                                : NULL;
    keep_lack_of_memory(arena, &error);
    if (object && object->kind == ELTOOL_KIND_LIBRARY && object->machine == scan->machine)
        list_each (symbol, scan->wanted)
            if (object_exports(object, *symbol, arena))
                map_add(arena, scan->found, *symbol, path);
    object_close(object);
}

static void scan_folders(struct scan *scan, folder_list folders)
{
    struct arena *arena = &scan->survey->arena;
    list_each (folder, folders) {
        text_list names =
            root_names(&scan->survey->target->root, arena, (*folder)->path, "lib*.so*");
        list_each (name, names)
            if (scan->seen.count < MOST_LIBRARIES)
                scan_library(scan, arena_join(arena, (*folder)->path, "", *name));
    }
}

const char *installed_definer(struct survey *survey, struct loader *loader, const char *symbol)
{
    struct map *found = map_get(&survey->installed, loader->name);
    if (!found && (found = arena_new(&survey->arena, struct map, 1))) {
        struct scan scan = {survey, loader->machine, unexplained_symbols(survey), .found = found};
        map_add(&survey->arena, &survey->installed, arena_text(&survey->arena, loader->name),
                found);
        scan_folders(&scan, loader->defaults);
        if (loader->cache_name)
            scan_folders(&scan, cached_folders(loader));
    }
    return found ? map_get(found, symbol) : NULL;
}
