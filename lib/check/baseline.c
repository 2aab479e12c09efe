#include "check/baseline.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>

size_t stem_length(const char *name)
{
    const char *suffix = strstr(name, ".so");
    while (suffix && isalpha((unsigned char)suffix[3]))
        suffix = strstr(suffix + 1, ".so");
    return suffix ? (size_t)(suffix - name) : strlen(name);
}

struct old_file *add_old_file(struct arena *arena, struct baseline *baseline, const char *path)
{
    struct old_file *file = arena_new(arena, struct old_file, 1);
    if (!file)
        return NULL;
    const char *name = base_name(file->path = arena_text(arena, path));
    struct old_file *first = map_get_bytes(&baseline->by_stem, name, stem_length(name));
    if (first) {
        file->namesake = first->namesake;
        first->namesake = file;
    } else {
        map_add_bytes(arena, &baseline->by_stem, name, stem_length(name), file);
    }
    list_add(arena, &baseline->files, file);
    return file;
}

void add_export(struct arena *arena, export_list *exports, const struct eltool_symbol *symbol)
{
    bool marker = same_text(symbol->section, "ABS") && same_text(symbol->name, symbol->version);
    if (!symbol->defined || marker || same_text(symbol->bind, "LOCAL") ||
        same_text(symbol->visibility, "HIDDEN") || same_text(symbol->visibility, "INTERNAL") ||
        is_linker_symbol(symbol->name))
        return;
    list_add(arena, exports,
             (struct export){.name = arena_text(arena, symbol->name),
                             .version = arena_text(arena, symbol->version),
                             /* A caller cannot tell an indirect function from a plain one. */
                             .type = same_text(symbol->type, "IFUNC")
                                         ? "FUNC"
                                         : arena_text(arena, symbol->type),
                             .size = symbol->size,
                             .is_default = symbol->default_version,
                             .is_weak = !same_text(symbol->bind, "GLOBAL")});
}

bool read_exports(struct arena *arena, struct object *object, export_list *exports,
                  struct eltool_error *error)
{
    const struct symbols *symbols = object_symbols(object, error);
    struct name_budget budget = name_budget_of(object);
    struct eltool_symbol symbol;
    for (size_t i = 1; symbols && i < symbols->count; i++) {
        if (!symbol_is_sound(symbols, i, error) ||
            !spend_on_name(&budget, strlen(symbol_name(symbols, i)), error))
            return false;
        describe_symbol(symbols, i, &symbol);
        add_export(arena, exports, &symbol);
    }
    return symbols;
}

static bool read_old_file(struct arena *arena, struct baseline *baseline, const char *path,
                          const struct stat *status, struct eltool_error *error)
{
    struct object *object = object_open(path, status, error);
    bool done = object && object_is_loadable(object, error);
    struct old_file *file = done ? add_old_file(arena, baseline, path) : NULL;
    done = done && (!file || read_exports(arena, object, &file->exports, error));
    object_close(object);
    return done;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool read_old_tree(struct arena *arena, struct baseline *baseline, const char *path,
                          struct eltool_error *error)
{
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    bool sound = true;
    if (!tree)
        return fail_system(error, path, errno);
    for (const FTSENT *entry; sound && (errno = 0, entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F)
            sound = read_old_file(arena, baseline, entry->fts_path, entry->fts_statp, error) ||
                    error->status == ELTOOL_WRONG_KIND;
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                 entry->fts_info == FTS_NS)
            sound = fail_system(error, entry->fts_path, entry->fts_errno);
    }
    sound = sound && (!errno || fail_system(error, path, errno));
    fts_close(tree);
    return sound;
}

static bool read_any(struct arena *arena, struct baseline *baseline, const char *path,
                     struct eltool_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_system(error, path, errno);
    if (S_ISDIR(status.st_mode))
        return read_old_tree(arena, baseline, path, error);
    if (read_old_file(arena, baseline, path, &status, error))
        return true;
    const char *text = error->status == ELTOOL_WRONG_KIND ? read_text(arena, path, error) : NULL;
    return text && read_listing(arena, baseline, text, path, error);
}

struct baseline *read_baseline(struct arena *arena, const char *path, struct eltool_error *error)
{
    struct baseline *baseline = arena_new(arena, struct baseline, 1);
    if ((baseline && !read_any(arena, baseline, path, error)) || !arena_held(arena, path, error))
        return NULL;
    if (baseline->files.count)
        return baseline;
    (void)fail(error, ELTOOL_INVALID, path,
               "holds no library and no symbol, so it cannot be a baseline");
    return NULL;
}
