/*
 * Sorting the inputs into artifacts. A package's format is known only once it has been read, so a
 * package that needs no other is handed out at once, and closed before the next is read.
 */
#include "artifact/artifact.h"
#include "path/walk.h"
#include "system/ldconfig.h"

static struct artifact *new_artifact(struct sorting *sorting, const struct package_format *format)
{
    struct artifact *artifact = arena_bootstrap(sizeof *artifact);
    sorting->arena.exhausted |= !artifact;
    if (artifact)
        artifact->format = format;
    return artifact;
}

static struct artifact *new_unsettled(struct sorting *sorting, const struct package_format *format)
{
    struct artifact *artifact = new_artifact(sorting, format);
    size_t count = sorting->unsettled.count;
    if (artifact)
        list_add(&sorting->arena, &sorting->unsettled, artifact);
    if (sorting->unsettled.count > count)
        return artifact;
    close_artifact(artifact);
    return NULL;
}

/* ---- Files, folders and plain archives ---- */

/* Packages that lie directly in a named folder are artifacts of their own. */
static void find_packages_in(struct sorting *sorting, struct input folder)
{
    const char *path = folder.path;
    struct arena scratch = {0};
    struct found found;
    entry_list entries = {0};
    bool is_certain;
    if (!root_find_as_folder(&sorting->target->root, path, &found) &&
        S_ISDIR(found.file.status.mode))
        file_list(&found.file, &scratch, &entries);
    const char *slash = entries.count && *base_name(path) ? "/" : "";
    list_each (entry, entries)
        if (S_ISREG(entry->type) && format_by_name(entry->name, &is_certain))
            list_add(&sorting->arena, &sorting->packed,
                     (struct input){arena_join(&sorting->arena, path, slash, entry->name),
                                    folder.host, .is_found = true});
    sorting->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

static void add_input(struct sorting *sorting, struct artifact *artifact, struct input input)
{
    list_add(&artifact->arena, &artifact->inputs, input);
    if (!artifact->format && !input.is_found && !input.is_only_shipped)
        find_packages_in(sorting, input);
}

static int compare_inputs(const void *left, const void *right)
{
    return strcmp(((const struct input *)left)->path, ((const struct input *)right)->path);
}

/* A path that leads nowhere may lead into a package that is not open yet. */
static input_list *list_for(struct sorting *sorting, const char *path, input_list *plain,
                            input_list *members)
{
    const struct root *root = &sorting->target->root;
    struct found found;
    if (sorting->grouping == ALL_TOGETHER)
        return plain;
    if (root_find_real(root, path, &found) || package_holding(root, &found))
        return members;
    return is_package(&found.file) ? &sorting->packed : plain;
}

void start_sorting(struct sorting *sorting, input_list inputs)
{
    struct artifact *artifact = new_unsettled(sorting, NULL);
    input_list plain = {0}, members = {0};
    list_each (input, inputs) {
        input_list *list = list_for(sorting, input->path, &plain, &members);
        list_add(&sorting->arena, list, *input);
    }
    /* The members of a package then follow each other, and so the package is read once. */
    list_sort(members, compare_inputs);
    list_each (input, members)
        list_add(&sorting->arena, &sorting->packed, *input);
    list_each (input, plain)
        if (artifact)
            add_input(sorting, artifact, *input);
}

/* ---- System packages ---- */

struct contents {
    struct arena arena;
    size_t top_length;
    text_list files;
};

static void note_file(const struct eltool_path *entry, void *data)
{
    struct contents *contents = data;
    if (!entry->is_folder)
        list_add(&contents->arena, &contents->files,
                 arena_text(&contents->arena, entry->path + contents->top_length));
}

/* Two releases of one package, or its builds for two machines, have the same files. */
static bool has_conflict(const struct artifact *artifact, text_list files)
{
    list_each (file, files)
        if (map_get(&artifact->is_installed, *file))
            return true;
    return false;
}

static void install_files(struct artifact *artifact, text_list files)
{
    list_each (file, files) {
        const char *path = arena_text(&artifact->arena, *file);
        map_add(&artifact->arena, &artifact->is_installed, path, artifact);
        list_add(&artifact->arena, &artifact->installed_files, path);
    }
}

static bool share_a_folder(const char *a, const char *b)
{
    size_t length = (size_t)(base_name(a) - a);
    return length == (size_t)(base_name(b) - b) && !strncmp(a, b, length);
}

/* The packages of one folder are likely to be of one release, so those are put together first. */
static struct artifact *install_with_others(struct sorting *sorting, const char *path,
                                            const struct package_format *format)
{
    struct contents contents = {.top_length = strlen(path)};
    struct eltool_error error;
    struct artifact *artifact = NULL;
    bool is_listed = walk_tree(&sorting->target->root, path, note_file, &contents, &error);
    list_each (other, sorting->unsettled)
        if (!artifact && (*other)->format == format &&
            share_a_folder((*other)->packages.items[0], path) &&
            !has_conflict(*other, contents.files))
            artifact = *other;
    if (artifact || (artifact = new_unsettled(sorting, format)))
        install_files(artifact, contents.files);
    sorting->arena.exhausted |= contents.arena.exhausted || !is_listed;
    arena_release(&contents.arena);
    return artifact;
}

/* Once all packages have been read, those of other folders join, in the order of the operands. */
static struct artifact *take_unsettled(struct sorting *sorting)
{
    struct artifact **items = sorting->unsettled.items,
                    *artifact = items[sorting->next_unsettled++];
    size_t kept = sorting->next_unsettled;
    for (size_t i = kept; i < sorting->unsettled.count; i++) {
        struct artifact *other = items[i];
        if (other->format != artifact->format || has_conflict(artifact, other->installed_files)) {
            items[kept++] = other;
            continue;
        }
        install_files(artifact, other->installed_files);
        list_each (package, other->packages)
            list_add(&artifact->arena, &artifact->packages, *package);
        list_each (input, other->inputs)
            list_add(&artifact->arena, &artifact->inputs, *input);
        artifact->arena.exhausted |= other->arena.exhausted;
        close_artifact(other);
    }
    sorting->unsettled.count = kept;
    return artifact;
}

/* ---- Each package in turn ---- */

static bool goes_with_others(const struct sorting *sorting, const struct package_format *format)
{
    return !format ||
           (format->installation == LAID_OVER_TARGET && sorting->grouping == AS_INSTALLED);
}

/* The user's target keeps those packages open that have to wait for others. */
static struct artifact *artifact_for(struct sorting *sorting, const struct mount *package)
{
    const struct package_format *format = package_at(package)->format;
    const char *path = arena_text(&sorting->arena, package->public.path);
    struct artifact *artifact = map_get(&sorting->by_package, path);
    struct found found;
    if (format->installation == UNPACKED_WITH_OTHERS) {
        root_find_as_folder(&sorting->target->root, path, &found);
        return sorting->unsettled.items[0];
    }
    if (!goes_with_others(sorting, format))
        artifact = new_artifact(sorting, format);
    else if (!artifact)
        artifact = install_with_others(sorting, path, format);
    else
        return artifact;
    if (artifact) {
        map_add(&sorting->arena, &sorting->by_package, path, artifact);
        list_add(&artifact->arena, &artifact->packages, path);
    }
    return artifact;
}

/* This opens no other package. A package within this package goes to the end of the queue. */
static void add_later_members(struct sorting *sorting, const struct root *root,
                              const struct mount *package, struct artifact *artifact)
{
    for (size_t end = sorting->packed.count; sorting->next_packed < end; sorting->next_packed++) {
        struct input input = sorting->packed.items[sorting->next_packed];
        struct found found = {0};
        int failure = root_find_real(root, input.path, &found);
        const char *rest = found.buffer + package->length;
        if (input.is_found || !starts_with(found.buffer, package->public.path) ||
            (*rest && *rest != '/'))
            return;
        if (failure || (*rest && is_package(&found.file)))
            list_add(&sorting->arena, &sorting->packed, input);
        else
            add_input(sorting, artifact, input);
    }
}

static bool was_named_too(const struct sorting *sorting, const char *path)
{
    struct found found;
    return !root_find_real(&sorting->target->root, path, &found) &&
           map_get(&sorting->by_package, found.file.path);
}

/* Other archives have names like those of conda's older packages. */
static bool was_found_wrongly(const char *path, const struct mount *package)
{
    bool is_certain;
    const struct package_format *expected = format_by_name(base_name(path), &is_certain);
    return !is_certain && (!package || package_at(package)->format != expected);
}

/* Gives the input's artifact, if no other package can join that. */
static struct artifact *sort_package(struct sorting *sorting, const struct root *root,
                                     struct input input)
{
    struct eltool_error error;
    struct found found;
    const struct mount *package;
    int failure = find_package(root, input.path, &found, &package);
    if (failure)
        fail_to_find(&error, input.path, failure, &found);
    if (input.is_found && (!failure || error.status == ELTOOL_WRONG_KIND) &&
        was_found_wrongly(input.path, package))
        return NULL;
    if (failure && !input.has_failed && !input.is_only_shipped)
        add_failure(sorting->failures, 0, input.path, &error);
    if (failure)
        return NULL;
    struct artifact *artifact =
        package ? artifact_for(sorting, package) : sorting->unsettled.items[0];
    if (!artifact)
        return NULL;
    add_input(sorting, artifact, input);
    if (package)
        add_later_members(sorting, root, package, artifact);
    return goes_with_others(sorting, artifact->format) ? NULL : artifact;
}

static struct artifact *opened(struct sorting *sorting, struct artifact *artifact)
{
    struct eltool_error error;
    if (artifact && open_artifact(artifact, sorting, &error)) {
        sorting->opened++;
        return artifact;
    }
    if (artifact)
        add_failure(sorting->failures, 0, NULL, &error);
    close_artifact(artifact);
    return NULL;
}

/* A target keeps each package that it has entered, so a new target has the first look. */
static struct artifact *read_next_package(struct sorting *sorting)
{
    struct input input = sorting->packed.items[sorting->next_packed++];
    struct eltool_error error;
    if (input.is_found && was_named_too(sorting, input.path))
        return NULL;
    struct eltool_target *reader = copy_target(sorting->target, NULL, (text_list){0}, &error);
    if (!reader)
        add_failure(sorting->failures, 0, input.path, &error);
    struct artifact *artifact =
        reader ? opened(sorting, sort_package(sorting, &reader->root, input)) : NULL;
    eltool_target_close(reader);
    return artifact;
}

struct artifact *next_artifact(struct sorting *sorting)
{
    struct artifact *artifact = NULL;
    while (!artifact && !sorting->arena.exhausted && sorting->next_packed < sorting->packed.count)
        artifact = read_next_package(sorting);
    while (!artifact && !sorting->arena.exhausted &&
           sorting->next_unsettled < sorting->unsettled.count)
        artifact = opened(sorting, take_unsettled(sorting));
    return artifact;
}

bool is_only_artifact(const struct sorting *sorting)
{
    return sorting->opened == 1 && sorting->next_unsettled == sorting->unsettled.count;
}

void end_sorting(struct sorting *sorting)
{
    struct eltool_error error;
    while (sorting->next_unsettled < sorting->unsettled.count)
        close_artifact(sorting->unsettled.items[sorting->next_unsettled++]);
    if (!arena_held(&sorting->arena, NULL, &error))
        add_failure(sorting->failures, 0, NULL, &error);
    arena_release(&sorting->arena);
}
