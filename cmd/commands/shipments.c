#include "commands/shipments.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

struct comparison {
    struct shipment *shipment;
    size_t top_length;
    bool conflicts;
};

static void look_for_file(const struct eltool_path *found, void *data)
{
    struct comparison *comparison = data;
    if (!found->is_folder &&
        name_set_has(&comparison->shipment->files, found->path + comparison->top_length))
        comparison->conflicts = true;
}

static void note_file(const struct eltool_path *found, void *data)
{
    struct comparison *comparison = data;
    struct shipment *shipment = comparison->shipment;
    if (found->is_folder)
        return;
    char *name = copy_or_exit(found->path + comparison->top_length);
    strings_add(&shipment->file_names, name);
    name_set_add(&shipment->files, name);
}

/* Says whether there is a conflict. A failure counts as one, and is met again in its turn. */
static bool visit_files(const struct shipments *shipments, struct shipment *shipment,
                        const char *package, eltool_path_visitor *visit)
{
    struct eltool_error error;
    struct comparison comparison = {shipment, strlen(package), false};
    return !eltool_target_walk(shipments->target, package, visit, &comparison, &error) ||
           comparison.conflicts;
}

static bool has_package(const struct shipment *shipment, const char *path)
{
    for (size_t i = 0; i < shipment->packages.count; i++)
        if (!strcmp(shipment->packages.items[i], path))
            return true;
    return false;
}

/* Two releases of one package, or its builds for two machines, have the same files. */
static bool takes(const struct shipments *shipments, struct shipment *shipment,
                  const struct eltool_package *package)
{
    if (shipment->kind != package->kind)
        return false;
    if (package->kind == ELTOOL_PACKAGE_ARCHIVE)
        return true;
    return is_installed(package->kind) &&
           !visit_files(shipments, shipment, package->path, look_for_file);
}

static struct shipment *shipment_with(const struct shipments *shipments,
                                      const struct eltool_package *package)
{
    for (size_t i = 0; i < shipments->count; i++)
        if (has_package(shipments->items[i], package->path))
            return shipments->items[i];
    return NULL;
}

static struct shipment *shipment_for(struct shipments *shipments,
                                     const struct eltool_package *package, bool was_found)
{
    for (size_t i = shipments->started; i < shipments->count; i++)
        if (takes(shipments, shipments->items[i], package))
            return shipments->items[i];
    struct shipment *shipment = allocate_or_exit(1, sizeof *shipment);
    *shipment = (struct shipment){package->kind, .was_found = was_found};
    shipments->items =
        room_for_one_more(shipments->items, shipments->count, sizeof(struct shipment *));
    return shipments->items[shipments->count++] = shipment;
}

static void add(struct shipments *shipments, const struct input *operand,
                const struct eltool_package *package)
{
    static const struct eltool_package none = {.kind = ELTOOL_PACKAGE_ARCHIVE};
    bool is_apart = package && package->kind != ELTOOL_PACKAGE_ARCHIVE;
    struct shipment *shipment = is_apart ? shipment_with(shipments, package) : NULL;
    if (shipment && operand->walked)
        return;
    if (!shipment) {
        shipment = shipment_for(shipments, is_apart ? package : &none, operand->walked);
        if (is_apart)
            strings_add(&shipment->packages, package->path);
        if (is_apart && is_installed(package->kind))
            visit_files(shipments, shipment, package->path, note_file);
    }
    add_operand(&shipment->operands, operand->path, operand->failure);
}

/* What cannot be read goes with the plain files, and is reported in its turn. */
void add_to_shipments(struct shipments *shipments, const struct input *operand)
{
    struct eltool_error error;
    struct input input = *operand;
    if (input.failure) {
        add(shipments, &input, NULL);
        return;
    }
    const struct eltool_package *package =
        eltool_target_package(shipments->target, input.path, &error);
    /* That alone might not happen again. */
    if (!package && error.status == ELTOOL_NO_MEMORY)
        input.failure = ENOMEM;
    add(shipments, &input, package);
}

static bool is_named_as_package(const char *path)
{
    static const char *const suffixes[] = {".whl", ".deb", ".rpm", ".conda"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (!strcmp(suffix, suffixes[i]))
            return true;
    return false;
}

void add_if_package(struct shipments *shipments, const char *path)
{
    struct eltool_error error;
    bool may_be_conda = fnmatch("*-*-*.tar.bz2", last_name(path), 0) == 0;
    if (!may_be_conda && !is_named_as_package(path))
        return;
    const struct eltool_package *package = eltool_target_package(shipments->target, path, &error);
    bool is_other =
        package ? package->kind != ELTOOL_PACKAGE_CONDA : error.status == ELTOOL_WRONG_KIND;
    int failure = !package && error.status == ELTOOL_NO_MEMORY ? ENOMEM : 0;
    if (!may_be_conda || !is_other)
        add(shipments, &(struct input){path, .walked = true, .failure = failure}, package);
}

static void release_shipment(struct shipment *shipment)
{
    release_operands(&shipment->operands);
    name_set_release(&shipment->files);
    for (size_t i = 0; i < shipment->file_names.count; i++)
        free((char *)shipment->file_names.items[i]);
    free(shipment->file_names.items);
    free(shipment->packages.items);
    free(shipment);
}

void release_shipments(struct shipments *shipments)
{
    for (size_t i = 0; i < shipments->count; i++)
        release_shipment(shipments->items[i]);
    free(shipments->items);
    eltool_target_close(shipments->target);
}
