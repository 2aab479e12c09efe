/* Which files export the symbols that the members lack. */
#include <sys/param.h>

#include "elf/linkage.h"
#include "survey/file_names.h"
#include "survey/steps.h"
#include "system/folders.h"
#include "system/ldconfig.h"

/* ---- Among the members ---- */

enum {
    FILTER_BITS = 1 << 20,
    MOST_FOR_OUTSIDERS = 2000
};

struct wanted {
    member_list definers;
    library_list outsiders;
    const char *name;
    uint32_t odd_hash;
    struct wanted *next; /* with the same hash */
};

struct index {
    struct survey *survey;
    struct map by_hash;
    unsigned char *filter; /* rules out nearly every hash, far faster than the map */
};

static uint32_t filter_bit(uint32_t odd_hash)
{
    return odd_hash / 2 % FILTER_BITS;
}

static void want(struct index *index, const char *name)
{
    struct arena *arena = &index->survey->arena;
    size_t length;
    struct wanted *wanted =
        map_get(&index->survey->definers, name) ? NULL : arena_new(arena, struct wanted, 1);
    if (!wanted)
        return;
    *wanted = (struct wanted){.name = name, .odd_hash = gnu_hash(name, &length) | 1};
    map_add(arena, &index->survey->definers, name, wanted);
    uint32_t bit = filter_bit(wanted->odd_hash);
    index->filter[bit / CHAR_BIT] |= 1 << bit % CHAR_BIT;
    struct wanted *first = map_get_bytes(&index->by_hash, &wanted->odd_hash, sizeof(uint32_t));
    if (first) {
        wanted->next = first->next;
        first->next = wanted;
    } else {
        map_add_bytes(arena, &index->by_hash, &wanted->odd_hash, sizeof(uint32_t), wanted);
    }
}

static struct wanted *wanted_with(const struct index *index, uint32_t odd_hash)
{
    uint32_t bit = filter_bit(odd_hash);
    if (!(index->filter[bit / CHAR_BIT] >> bit % CHAR_BIT & 1))
        return NULL;
    return map_get_bytes(&index->by_hash, &odd_hash, sizeof odd_hash);
}

static void confirm(struct survey *survey, struct wanted *wanted, struct member *member,
                    struct object *object)
{
    for (; wanted; wanted = wanted->next) {
        member_list *definers = &wanted->definers;
        bool is_known = definers->count && definers->items[definers->count - 1] == member;
        if (!is_known && object_exports(object, wanted->name, &survey->arena))
            list_add(&survey->arena, definers, member);
    }
}

/* Only the hashes of its exports are kept, so a file is opened again if it has a match. */
static void scan_member(const struct index *index, struct member *member)
{
    struct object *object = NULL;
    list_each (hash, member->odd_hashes) {
        struct wanted *wanted = wanted_with(index, *hash);
        if (wanted && !object &&
            !(object = reopen_member(member, index->survey->target, &index->survey->arena)))
            return;
        confirm(index->survey, wanted, member, object);
    }
    object_close(object);
}

static text_list symbols_for_outsiders(struct survey *survey)
{
    text_list symbols = {0};
    struct map seen = {0};
    list_each (member, survey->members)
        list_each (name, (*member)->lacking_symbols)
            if ((*member)->kind == ELTOOL_KIND_LIBRARY && is_named_as_plugin(*member) &&
                !(*member)->mark.convention && symbols.count < MOST_FOR_OUTSIDERS &&
                !definers_of(survey, *name).count && map_add(&survey->arena, &seen, *name, *name))
                list_add(&survey->arena, &symbols, *name);
    return symbols;
}

static void scan_outsider(struct survey *survey, struct library *library, text_list symbols)
{
    struct eltool_error error = {0};
    struct found found;
    struct object *object = root_find(&survey->target->root, library->path, &found)
                                ? NULL
                                : object_open(&found.file, &error);
    keep_lack_of_memory(&survey->arena, &error);
    list_each (symbol, symbols) {
        struct wanted *wanted = map_get(&survey->definers, *symbol);
        if (object && wanted && object_exports(object, *symbol, &survey->arena))
            list_add(&survey->arena, &wanted->outsiders, library);
    }
    object_close(object);
}

/* The symbols of a plugin's host may be in a library that the target has, as with LLVM. */
static void scan_outsiders(struct survey *survey)
{
    text_list symbols = symbols_for_outsiders(survey);
    list_each (member, survey->members)
        list_each (library, (*member)->loads)
            if (symbols.count && !(*library)->member && (*library)->opening_programs.count &&
                (*library)->opening_programs.items[0] == *member)
                scan_outsider(survey, *library, symbols);
}

static bool is_followed(const struct survey *survey, const struct convention *convention)
{
    list_each (member, survey->members)
        if ((*member)->mark.convention == convention)
            return true;
    return false;
}

/* Of the symbols that mark well-known hosts too. */
void find_definers(struct survey *survey)
{
    struct index index = {.survey = survey};
    index.filter = arena_new(&survey->arena, unsigned char, FILTER_BITS / CHAR_BIT);
    if (!index.filter)
        return;
    list_each (convention, survey->conventions) {
        if (!is_followed(survey, convention))
            continue;
        list_add(&survey->arena, &survey->followed, convention);
        want(&index, convention->host_export);
    }
    list_each (member, survey->members)
        list_each (name, (*member)->lacking_symbols)
            want(&index, *name);
    list_each (member, survey->members)
        if (survey->definers.count && (*member)->has_process)
            scan_member(&index, *member);
    scan_outsiders(survey);
}

member_list definers_of(const struct survey *survey, const char *symbol)
{
    const struct wanted *wanted = map_get(&survey->definers, symbol);
    return wanted ? wanted->definers : (member_list){0};
}

bool is_definer_of(const struct survey *survey, const char *symbol, const struct member *member)
{
    member_list definers = definers_of(survey, symbol);
    list_each (definer, definers)
        if (*definer == member)
            return true;
    return false;
}

library_list all_definers_of(const struct survey *survey, const char *symbol, struct arena *arena)
{
    const struct wanted *wanted = map_get(&survey->definers, symbol);
    library_list libraries = {0};
    if (!wanted || !wanted->definers.count)
        return wanted ? wanted->outsiders : libraries;
    list_each (member, wanted->definers)
        list_add(arena, &libraries, (*member)->library);
    return libraries;
}

/* ---- Among the target's own libraries ---- */

enum {
    MOST_SYMBOLS = 200,
    MOST_SYMBOLS_OF_ONE = 20,
    MOST_LIBRARIES = 4000
};

struct scan {
    struct survey *survey;
    struct loader *loader;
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
                list_add(&survey->scans, &symbols, *symbol);
    }
    return symbols;
}

/* Each library is closed again, or the target would keep a thousand of them mapped. */
static void scan_library(struct scan *scan, const char *path)
{
    struct arena *arena = &scan->survey->scans;
    struct eltool_error error = {0};
    struct found found;
    struct file_id *id = arena_new(arena, struct file_id, 1);
    if (!id || root_find(&scan->loader->target->root, path, &found))
        return;
    *id = found.file.status.id;
    struct object *object = map_add_bytes(arena, &scan->seen, id, sizeof *id, id)
                                ? object_open(&found.file, &error)
                                : NULL;
    keep_lack_of_memory(arena, &error);
    if (object && object->kind == ELTOOL_KIND_LIBRARY && object->machine == scan->loader->machine)
        list_each (symbol, scan->wanted)
            if (object_exports(object, *symbol, arena))
                map_add(arena, scan->found, *symbol, path);
    object_close(object);
}

static void scan_folders(struct scan *scan, folder_list folders)
{
    struct arena *arena = &scan->survey->scans;
    list_each (folder, folders) {
        text_list names =
            root_names(&scan->loader->target->root, arena, (*folder)->path, "lib*.so*");
        list_each (name, names)
            if (scan->seen.count < MOST_LIBRARIES)
                scan_library(scan, arena_join(arena, (*folder)->path, "", *name));
    }
}

/* The folders are read once, for all that the members lack. */
const char *installed_definer(struct survey *survey, struct loader *loader, const char *symbol)
{
    pthread_mutex_lock(&survey->scan_lock);
    struct map *found = map_get(&survey->installed, loader->name);
    if (!found && (found = arena_new(&survey->scans, struct map, 1))) {
        struct scan scan = {survey, loader, unexplained_symbols(survey), .found = found};
        map_add(&survey->scans, &survey->installed, arena_text(&survey->scans, loader->name),
                found);
        scan_folders(&scan, loader->defaults);
        if (loader->cache_name)
            scan_folders(&scan, cached_folders(loader));
    }
    const char *path = found ? map_get(found, symbol) : NULL;
    pthread_mutex_unlock(&survey->scan_lock);
    return path;
}
