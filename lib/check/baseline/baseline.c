#include "check/baseline/baseline.h"

#include "elf/symbols.h"
#include "path/walk.h"
#include "platform/versions.h"
#include "system/target.h"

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
                             /* A caller cannot tell an indirect function from a plain function. */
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

static void keep_entries(struct arena *arena, struct old_file *file, const struct object *object)
{
    file->has_entries = true;
    file->soname = arena_text(arena, object->dynamic.soname);
    list_each (need, object->dynamic.needs)
        map_add(arena, &file->needs, without_hash(arena, need->value), file);
    list_each (version, object->versions.needed)
        note_newest(arena, &file->newest_versions, version->name);
}

struct old_tree {
    const struct root *root;
    struct arena *arena;
    struct baseline *baseline;
    struct eltool_error *error;
    bool sound;
};

static bool read_old_file(const struct old_tree *tree, const char *path)
{
    struct found found;
    int failure = root_find_typed(tree->root, path, &found);
    if (failure)
        return fail_to_find(tree->error, path, failure, &found);
    struct object *object = object_open(&found.file, tree->error);
    bool done = object && object_is_loadable(object, tree->error);
    struct old_file *file = done ? add_old_file(tree->arena, tree->baseline, path) : NULL;
    if (file) {
        keep_entries(tree->arena, file, object);
        done =
            read_exports(tree->arena, object, &file->exports, tree->error) &&
            read_cuda_needs(object, &tree->baseline->nvidia, tree->arena, &file->cuda, tree->error);
    }
    object_close(object);
    return done;
}

static void read_old_entry(const struct eltool_path *entry, void *data)
{
    struct old_tree *tree = data;
    if (!tree->sound)
        return;
    if (entry->system_error)
        tree->sound = fail_system(tree->error, entry->path, entry->system_error);
    else if (!entry->is_folder)
        tree->sound = read_old_file(tree, entry->path) || tree->error->status == ELTOOL_WRONG_KIND;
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

static bool read_any(struct old_tree *tree, const char *path)
{
    struct eltool_error *error = tree->error;
    struct found found;
    int failure = root_find_as_folder(tree->root, path, &found);
    tree->baseline->is_package = !failure && package_holding(tree->root, &found);
    if (failure == BAD_PACKAGE)
        return fail_to_find(error, path, failure, &found);
    if (!failure && S_ISDIR(found.file.status.mode))
        return walk_tree(tree->root, path, read_old_entry, NULL, tree, error) && tree->sound;
    if (!failure && read_old_file(tree, path))
        return true;
    /* Under a root, a pipe of the shell's is found only by reading it. */
    bool may_be_listing = failure || error->status == ELTOOL_WRONG_KIND;
    const char *text = may_be_listing ? root_read_text(tree->root, tree->arena, path, error) : NULL;
    return text && read_old_listing(tree->arena, tree->baseline, text, path, error);
}

static bool fill_baseline(struct old_tree tree, const char *path)
{
    struct baseline *baseline = tree.baseline;
    if (!read_any(&tree, path))
        return false;
    baseline->path = arena_text(tree.arena, path);
    baseline->pairing = index_old_files(tree.arena, baseline->files.items, baseline->files.count);
    return true;
}

struct baseline *read_baseline(const struct eltool_target_options *options, struct arena *arena,
                               const char *path, struct eltool_error *error)
{
    struct eltool_target_options reading = {
        sizeof reading, options->root, .platform = options->platform, .progress = options->progress,
        .progress_data = options->progress_data};
    struct eltool_target *target = eltool_target_open(&reading, error);
    struct baseline *baseline = target ? arena_new(arena, struct baseline, 1) : NULL;
    if (baseline)
        baseline->nvidia = read_nvidia_table(arena);
    bool is_read =
        baseline &&
        fill_baseline((struct old_tree){&target->root, arena, baseline, error, true}, path);
    eltool_target_close(target);
    if (!arena_held(arena, path, error) || !is_read)
        return NULL;
    if (baseline->files.count)
        return baseline;
    (void)fail(error, ELTOOL_INVALID, path,
               "holds no library and no symbol, so it cannot be a baseline");
    return NULL;
}
