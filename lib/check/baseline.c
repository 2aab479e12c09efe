#include "check/baseline.h"

#include "base/io.h"
#include "check/listing.h"
#include "fs/walk.h"

static struct old_file *add_old_file(struct arena *arena, struct baseline *baseline,
                                     const char *path)
{
    struct old_file *file = arena_new(arena, struct old_file, 1);
    if (!file)
        return NULL;
    file->path = arena_text(arena, path);
    list_add(arena, &baseline->files, file);
    return file;
}

/* Keeps the symbol if it is part of an interface. */
static void add_export(struct arena *arena, export_list *exports,
                       const struct eltool_symbol *symbol, size_t line)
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
                             .line = line,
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
        add_export(arena, exports, &symbol, 0);
    }
    return symbols;
}

static bool read_old_file(struct arena *arena, struct baseline *baseline, const char *path,
                          struct eltool_error *error)
{
    struct found found;
    int failure = root_find_typed(&no_root, path, &found);
    if (failure)
        return fail_system(error, path, failure);
    struct object *object = object_open(&found.file, error);
    bool done = object && object_is_loadable(object, error);
    struct old_file *file = done ? add_old_file(arena, baseline, path) : NULL;
    done = done && (!file || read_exports(arena, object, &file->exports, error));
    object_close(object);
    return done;
}

struct old_tree {
    struct arena *arena;
    struct baseline *baseline;
    struct eltool_error *error;
    bool sound;
};

static void read_old_entry(const struct eltool_path *entry, void *data)
{
    struct old_tree *tree = data;
    if (!tree->sound)
        return;
    if (entry->system_error)
        tree->sound = fail_system(tree->error, entry->path, entry->system_error);
    else if (!entry->is_folder)
        tree->sound = read_old_file(tree->arena, tree->baseline, entry->path, tree->error) ||
                      tree->error->status == ELTOOL_WRONG_KIND;
}

static bool read_old_tree(struct arena *arena, struct baseline *baseline, const char *path,
                          struct eltool_error *error)
{
    struct old_tree tree = {arena, baseline, error, true};
    return walk_tree(&no_root, path, read_old_entry, &tree, error) && tree.sound;
}

static bool read_old_listing(struct arena *arena, struct baseline *baseline, const char *text,
                             const char *path, struct eltool_error *error)
{
    listed_symbols rows = {0};
    struct map files = {0};
    if (!read_listing(arena, text, path, &rows, error))
        return false;
    list_each (row, rows) {
        struct old_file *file = map_get(&files, row->file);
        if (!file && (file = add_old_file(arena, baseline, row->file)))
            map_add(arena, &files, file->path, file);
        if (file)
            add_export(arena, &file->exports, &row->symbol, row->line);
    }
    return true;
}

static bool read_any(struct arena *arena, struct baseline *baseline, const char *path,
                     struct eltool_error *error)
{
    struct found found;
    if (!root_find_typed(&no_root, path, &found) && S_ISDIR(found.file.status.mode))
        return read_old_tree(arena, baseline, path, error);
    if (read_old_file(arena, baseline, path, error))
        return true;
    const char *text = error->status == ELTOOL_WRONG_KIND ? read_text(arena, path, error) : NULL;
    return text && read_old_listing(arena, baseline, text, path, error);
}

static bool fill_baseline(struct arena *arena, struct baseline *baseline, const char *path,
                          struct eltool_error *error)
{
    if (!read_any(arena, baseline, path, error))
        return false;
    baseline->path = arena_text(arena, path);
    baseline->pairing = index_old_files(arena, baseline->files.items, baseline->files.count);
    return true;
}

struct baseline *read_baseline(struct arena *arena, const char *path, struct eltool_error *error)
{
    struct baseline *baseline = arena_new(arena, struct baseline, 1);
    if ((baseline && !fill_baseline(arena, baseline, path, error)) ||
        !arena_held(arena, path, error))
        return NULL;
    if (baseline->files.count)
        return baseline;
    (void)fail(error, ELTOOL_INVALID, path,
               "holds no library and no symbol, so it cannot be a baseline");
    return NULL;
}
