/*
 * The table from a toolkit's cuda*Typedefs.h, which name each variant of a function
 * PFN_<name>_v<version>[_ptsz|_ptds]. A name's plain variants, in the order of their versions, are
 * the exports <name>, <name>_v2, <name>_v3. A per-thread variant has the suffix in force at its
 * version.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/io.h"
#include "base/map.h"
#include "cuda/table.h"
#include "path/root.h"

#define HEADERS "cuda*Typedefs.h"

struct variant {
    const char *name, *stream; /* "", "_ptsz" or "_ptds" */
    int version;
};

struct headers {
    struct arena *arena;
    LIST(struct variant) variants;
    text_list unversioned;
    struct map aliases; /* from `#define PFN_name PFN_name_v12040` */
};

static const char *word_at(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strspn(text, IDENTIFIER_LETTERS));
}

static bool add_variant(struct headers *headers, const char *word)
{
    const char *name = word + strlen("PFN_"), *suffix = name + strcspn(name, "_");
    char *stream;
    if (!starts_with(suffix, "_v") || !isdigit((unsigned char)suffix[2]) ||
        !isalpha((unsigned char)*name))
        return false;
    long version = strtol(suffix + 2, &stream, 10);
    if (version > INT32_MAX ||
        (*stream && !same_text(stream, "_ptsz") && !same_text(stream, "_ptds")))
        return false;
    list_add(headers->arena, &headers->variants,
             (struct variant){arena_copy(headers->arena, name, (size_t)(suffix - name)), stream,
                              (int)version});
    return true;
}

static void read_line(struct headers *headers, const char *line)
{
    const char *first = strstr(line += strspn(line, " \t"), "PFN_");
    if (!first)
        return;
    const char *word = word_at(headers->arena, first),
               *second = strstr(first + strlen(word), "PFN_");
    if (starts_with(line, "typedef") && !add_variant(headers, word))
        list_add(headers->arena, &headers->unversioned, word);
    else if (*line == '#' && second)
        map_add(headers->arena, &headers->aliases, word, word_at(headers->arena, second));
}

static int compare_variants(const void *left, const void *right)
{
    const struct variant *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = (a->version > b->version) - (a->version < b->version);
    return order ? order : strcmp(a->stream, b->stream);
}

static void add_rows(struct cuda_table *table, const struct headers *headers)
{
    unsigned rank = 0;
    list_each (variant, headers->variants) {
        bool first =
            variant == headers->variants.items || !same_text(variant[-1].name, variant->name);
        if (!first && compare_variants(variant - 1, variant) == 0)
            continue;
        rank = (first ? 0 : rank) + !*variant->stream;
        const char *suffix = rank > 1 ? arena_printf(&table->arena, "_v%u", rank) : "";
        list_add(
            &table->arena, &table->rows,
            (struct eltool_cuda_row){.name = variant->name,
                                     .symbol = arena_printf(&table->arena, "%s%s%s", variant->name,
                                                            suffix, variant->stream),
                                     .since = variant->version,
                                     .per_thread = *variant->stream});
        table->public.newest_version = MAX(table->public.newest_version, variant->version);
    }
}

bool read_toolkit_headers(struct cuda_table *table, text_list texts, const char *folder,
                          struct eltool_error *error)
{
    struct headers headers = {.arena = &table->arena};
    list_each (text, texts) {
        text_list lines = split_lines(headers.arena, *text);
        list_each (line, lines)
            read_line(&headers, *line);
    }
    list_each (word, headers.unversioned) {
        const char *alias = map_get(&headers.aliases, *word);
        if (!alias || !add_variant(&headers, alias))
            return fail(error, ELTOOL_MALFORMED, folder, "its headers give no version for %s",
                        *word);
    }
    if (!headers.variants.count)
        return fail(error, ELTOOL_WRONG_KIND, folder,
                    "has no " HEADERS
                    " with functions in it; name a toolkit of CUDA 11.3 or later");
    list_sort(headers.variants, compare_variants);
    add_rows(table, &headers);
    return true;
}

/* A release may add no function, so cuda.h is asked for its version too. */
static void read_version(struct cuda_table *table, const char *folder)
{
    static const char definition[] = "#define CUDA_VERSION ";
    struct eltool_error ignored;
    const char *text =
        read_text(&table->arena, arena_printf(&table->arena, "%s/cuda.h", folder), &ignored);
    const char *found = text ? strstr(text, definition) : NULL;
    long version = found ? strtol(found + strlen(definition), NULL, 10) : 0;
    if (version > table->public.newest_version && version <= INT32_MAX)
        table->public.newest_version = (int)version;
}

/* NVIDIA's installer links include/ to a folder of targets/, and conda has only the latter. */
static const char *include_folder(struct arena *arena, const char *top)
{
    static const char *const places[] = {HEADERS, "include/" HEADERS, "targets/*/include/" HEADERS};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        text_list paths = root_glob(&no_root, arena, top, places[i]);
        if (paths.count)
            return arena_copy(arena, paths.items[0],
                              (size_t)(base_name(paths.items[0]) - 1 - paths.items[0]));
    }
    return top;
}

bool read_toolkit(struct cuda_table *table, const char *folder, struct eltool_error *error)
{
    struct arena *arena = &table->arena;
    struct found found;
    folder = include_folder(arena, folder);
    int failure = root_find_typed(&no_root, folder, &found);
    if (failure)
        return fail_system(error, folder, failure);
    text_list names = file_names(&found.file, arena, HEADERS), texts = {0};
    list_each (name, names) {
        const char *path = arena_printf(arena, "%s/%s", folder, *name);
        if (!root_find_typed(&no_root, path, &found) && !S_ISREG(found.file.status.mode))
            return fail(error, ELTOOL_WRONG_KIND, path, "is not a regular file");
        const char *text = read_text(arena, path, error);
        if (!text)
            return false;
        list_add(arena, &texts, text);
    }
    if (!read_toolkit_headers(table, texts, folder, error))
        return false;
    read_version(table, folder);
    int version = table->public.newest_version;
    table->public.source =
        arena_printf(arena, "headers %d.%d", version / 1000, version % 1000 / 10);
    table->public.refuses_newer = true;
    return true;
}
