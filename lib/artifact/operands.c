/*
 * Sorting the inputs into artifacts. A package's format is known only once it has been read. A
 * package that has to wait for no other is handed out at once, and closed before the next is read.
 */
#include <errno.h>

#include "artifact/artifact.h"

/* The path is that of a package or a whole system, or NULL for the plain files. */
static struct artifact *new_artifact(struct sorting *sorting, const struct package_format *format,
                                     const char *path)
{
    struct artifact *artifact = arena_bootstrap(sizeof *artifact);
    sorting->arena.exhausted |= !artifact;
    if (!artifact)
        return NULL;
    artifact->format = format;
    artifact->package = arena_text(&artifact->arena, path);
    artifact->is_own_root = path && (!format || format->installation == TAKEN_FOR_ROOT);
    return artifact;
}

static struct artifact *new_unsettled(struct sorting *sorting, const struct package_format *format,
                                      const char *path)
{
    struct artifact *artifact = new_artifact(sorting, format, path);
    size_t count = sorting->unsettled.count;
    if (artifact)
        list_add(&sorting->arena, &sorting->unsettled, artifact);
    if (sorting->unsettled.count > count)
        return artifact;
    close_artifact(artifact);
    return NULL;
}

/* ---- Files, folders and plain archives ---- */

static void add_input(struct sorting *sorting, struct artifact *artifact, struct input input)
{
    list_add(&artifact->arena, &artifact->inputs, input);
    if (!artifact->package && !input.is_only_shipped && sorting->grouping != ALL_TOGETHER)
        find_packages(sorting, input);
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

/* A program that checks a tree file by file has named the tree's root itself, if there is one. */
static bool leads_to_system(struct sorting *sorting, struct input *input)
{
    const char *system = sorting->grouping == ALL_TOGETHER || input->is_only_shipped
                             ? NULL
                             : whole_system_in(sorting->target, input->path, &sorting->arena);
    input->path = system ? system : input->path;
    return system;
}

void start_sorting(struct sorting *sorting, input_list inputs)
{
    struct artifact *artifact = new_unsettled(sorting, NULL, NULL);
    input_list plain = {0}, members = {0};
    list_each (input, inputs) {
        input_list *list = list_for(sorting, input->path, &plain, &members);
        list_add(&sorting->arena, list, *input);
    }
    /* The members of a package then follow each other, and so the package is read once. */
    list_sort(members, compare_inputs);
    list_each (input, members)
        list_add(&sorting->arena, &sorting->packed, *input);
    list_each (input, plain) {
        struct artifact *home =
            leads_to_system(sorting, input) ? new_unsettled(sorting, NULL, input->path) : artifact;
        if (home)
            add_input(sorting, home, *input);
    }
}

/* ---- Each package in turn ---- */

/* Only of a wheel does the file's name tell whether another package depends on it. */
static void note_wheels(struct sorting *sorting)
{
    struct catalog *named = &sorting->catalogs[NAMED];
    for (; sorting->next_wheel < sorting->packed.count; sorting->next_wheel++) {
        const char *path = sorting->packed.items[sorting->next_wheel].path;
        bool is_certain;
        struct found found;
        struct known_package wheel = {.format = format_by_name(path, &is_certain)};
        if (!wheel.format || !wheel.format->read_name ||
            root_find_real(&sorting->target->root, path, &found))
            continue;
        wheel.top = arena_text(&named->arena, found.file.path);
        wheel.format->read_name(base_name(path), &named->arena, &wheel.declared);
        add_known(named, wheel);
    }
}

static bool waits_for_others(const struct sorting *sorting, const struct package_format *format)
{
    return sorting->grouping == AS_INSTALLED && format->compare_versions && !format->read_name;
}

/* The user's target keeps those packages open that have to wait for others. */
static struct artifact *artifact_for(struct sorting *sorting, const struct mount *package,
                                     struct input *input)
{
    const struct package_format *format = package_at(package)->format;
    const char *path = arena_text(&sorting->arena, package->public.path);
    struct artifact *artifact = map_get(&sorting->by_package, path);
    struct catalog *named = &sorting->catalogs[NAMED];
    bool is_plain = format->installation == UNPACKED_WITH_OTHERS,
         waits = waits_for_others(sorting, format);
    struct found found;
    if (is_plain && leads_to_system(sorting, input)) {
        artifact = new_artifact(sorting, NULL, input->path);
    } else if (is_plain || waits) {
        root_find_as_folder(&sorting->target->root, path, &found);
        artifact = is_plain   ? sorting->unsettled.items[0]
                   : artifact ? artifact
                              : new_unsettled(sorting, format, path);
    } else {
        artifact = new_artifact(sorting, format, path);
    }
    if (map_add(&sorting->arena, &sorting->by_package, path, artifact) && waits)
        add_known(named, known_by_mount(&named->arena, package));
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

/* By a link, or as an operand too. */
static bool has_been_taken(const struct sorting *sorting, const char *path)
{
    struct found found;
    return !root_find_real(&sorting->target->root, path, &found) &&
           map_get(&sorting->by_package, found.file.path);
}

/* A compressed file need not be an archive, and other archives have the names of conda's. */
static bool was_found_wrongly(struct input input, const struct mount *package)
{
    bool is_certain;
    const struct package_format *expected = format_by_name(base_name(input.path), &is_certain);
    if (is_certain || input.may_be_any_archive)
        return !is_certain && !package && !is_named_as_archive(input.path);
    return !package || package_at(package)->format != expected;
}

static struct artifact *opened(struct sorting *sorting, struct artifact *artifact,
                               const struct mount *package)
{
    struct eltool_error error;
    if (open_artifact(artifact, sorting, package, &error)) {
        sorting->opened++;
        return artifact;
    }
    add_failure(sorting->failures, 0, NULL, &error);
    close_artifact(artifact);
    return NULL;
}

/* Gives the input's artifact, open, unless that has to wait. */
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
        was_found_wrongly(input, package))
        return NULL;
    if (failure && !input.has_failed && !input.is_only_shipped)
        add_failure(sorting->failures, 0, input.path, &error);
    if (failure)
        return NULL;
    struct artifact *artifact =
        package ? artifact_for(sorting, package, &input) : sorting->unsettled.items[0];
    if (!artifact)
        return NULL;
    add_input(sorting, artifact, input);
    if (package && (artifact->format || !artifact->package))
        add_later_members(sorting, root, package, artifact);
    bool waits =
        !artifact->package || (artifact->format && waits_for_others(sorting, artifact->format));
    return waits ? NULL : opened(sorting, artifact, package);
}

/* A target keeps each package that it has entered, so a new target has the first look. */
static struct artifact *read_next_package(struct sorting *sorting)
{
    note_wheels(sorting);
    struct input input = sorting->packed.items[sorting->next_packed++];
    struct eltool_error error;
    if (input.is_found && has_been_taken(sorting, input.path))
        return NULL;
    struct eltool_target *reader = copy_target(sorting->target, &error);
    if (!reader)
        add_failure(sorting->failures, 0, input.path, &error);
    struct artifact *artifact = reader ? sort_package(sorting, &reader->root, input) : NULL;
    eltool_target_close(reader);
    return artifact;
}

static struct artifact *open_unsettled(struct sorting *sorting)
{
    struct artifact *artifact = sorting->unsettled.items[sorting->next_unsettled++];
    const struct mount *package = NULL;
    struct found found;
    struct eltool_error error;
    int failure = artifact->format
                      ? find_package(&sorting->target->root, artifact->package, &found, &package)
                      : 0;
    if (!failure && (package || !artifact->format))
        return opened(sorting, artifact, package);
    fail_to_find(&error, artifact->package, failure ? failure : ENOENT, &found);
    add_failure(sorting->failures, 0, NULL, &error);
    close_artifact(artifact);
    return NULL;
}

struct artifact *next_artifact(struct sorting *sorting)
{
    struct artifact *artifact = NULL;
    while (!artifact && !sorting->arena.exhausted && sorting->next_packed < sorting->packed.count)
        artifact = read_next_package(sorting);
    while (!artifact && !sorting->arena.exhausted &&
           sorting->next_unsettled < sorting->unsettled.count)
        artifact = open_unsettled(sorting);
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
    for (struct catalog *catalog = sorting->catalogs; catalog < sorting->catalogs + CATALOG_COUNT;
         catalog++) {
        if (catalog->failure)
            add_failure(sorting->failures, 0, NULL, catalog->failure);
        sorting->arena.exhausted |= catalog->arena.exhausted;
        arena_release(&catalog->arena);
    }
    if (!arena_held(&sorting->arena, NULL, &error))
        add_failure(sorting->failures, 0, NULL, &error);
    arena_release(&sorting->arena);
}
