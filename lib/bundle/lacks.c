#include "bundle/lacks.h"

#include "bundle/judge.h"
#include "process/build.h"
#include "process/undefined.h"

text_list symbols_lacked(struct eltool_process *process, struct arena *arena)
{
    text_list names = {0};
    undefined_list all =
        has_bindings(process) ? undefined_references(process) : (undefined_list){0};
    list_each (undefined, all)
        if (undefined->user == last_load(process)->root && !undefined->reference->next)
            list_add(arena, &names, arena_text(arena, undefined->reference->name));
    return names;
}

/* What is wrong with a file has been told when it was read as a plugin. */
static void note_exports(struct bundle *bundle, const struct item *item, const struct map *wanted,
                         struct map *defined)
{
    struct eltool_error error = {0};
    struct object *object = object_open(&item->original, &error);
    const struct symbols *symbols = object ? object_symbols(object, &error) : NULL;
    for (size_t i = 1; symbols && i < symbols->count; i++) {
        const char *export = export_name(symbols, i);
        const char *name = export ? map_get(wanted, export) : NULL;
        if (name)
            map_add(&bundle->arena, defined, name, name);
    }
    keep_lack_of_memory(&bundle->arena, &error);
    object_close(object);
}

static void warn_of(struct bundle *bundle, const struct lack *lack, const struct map *defined)
{
    text_list names = {0};
    list_each (name, lack->symbols)
        if (!map_get(defined, *name))
            list_add(&bundle->arena, &names, *name);
    if (names.count)
        add_warning(bundle, lack->plugin, "eltool check names the cause",
                    "uses %s, which neither %s nor any added file defines",
                    join_texts(&bundle->arena, names, MOST_SYMBOLS_NAMED), lack->host);
}

void judge_lacks(struct bundle *bundle, lack_list lacks)
{
    struct map wanted = {0}, defined = {0};
    list_each (lack, lacks)
        list_each (name, lack->symbols)
            map_add(&bundle->arena, &wanted, *name, *name);
    list_each (added, bundle->added)
        if (lacks.count && !has_failed(bundle))
            note_exports(bundle, added->item, &wanted, &defined);
    list_each (lack, lacks)
        warn_of(bundle, lack, &defined);
}
