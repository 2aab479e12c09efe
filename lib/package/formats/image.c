#include "package/formats/image.h"

struct layers {
    struct reading *reading;
    const struct file *layout;
    const struct manifest *manifest;
    struct members *lists;
    atomic_size_t next;
};

static void *read_layers(void *data)
{
    struct layers *layers = data;
    struct reading *reading = layers->reading;
    for (size_t i; !reading->has_failed && (i = layers->next++) < layers->manifest->layers.count;) {
        struct extent extent;
        if (!open_blob(reading, layers->layout, layers->manifest->layers.items[i], &extent))
            break;
        if (extent.size)
            read_members(reading, extent, AS_LAYER, &layers->lists[i]);
        file_close(extent);
    }
    return NULL;
}

static uint64_t size_of_layers(const struct file *layout, const struct manifest *manifest)
{
    char buffer[PATH_MAX];
    struct file file;
    uint64_t size = 0;
    list_each (layer, manifest->layers)
        size += find_in_layout(layout, layer->path, buffer, &file) ? 0 : file.status.size;
    return size;
}

bool read_image(struct reading *reading, const struct file *layout, struct package *package)
{
    struct tree *tree = package->tree;
    struct manifest manifest = {0};
    if (!read_manifest(reading, layout, &tree->arena, &manifest))
        return false;
    size_t count = manifest.layers.count;
    struct layers layers = {reading, layout, &manifest,
                            .lists = arena_new(&tree->arena, struct members, count + 1)};
    if (!layers.lists)
        return give_up_for_memory(reading);
    package->image = manifest.settings;
    expect_bytes(reading, size_of_layers(layout, &manifest));
    side_by_side(count, read_layers, &layers);
    for (size_t i = 0; i < count; i++) {
        if (!reading->has_failed)
            apply_layer(reading, tree, &layers.lists[i]);
        arena_release(&layers.lists[i].arena);
    }
    return !reading->has_failed;
}

bool is_oci_folder(const struct file *folder)
{
    char buffer[PATH_MAX];
    struct file mark;
    return !find_in_layout(folder, "oci-layout", buffer, &mark) &&
           !find_in_layout(folder, "index.json", buffer, &mark);
}

/* Many archives have a manifest.json, but only an image has layers beside that file. */
static bool is_image(const struct members *members, const char *path)
{
    (void)path;
    if (members->container == CONTAINER_ZIP)
        return false;
    if (member_like(members, "oci-layout"))
        return member_like(members, "index.json");
    return member_like(members, "manifest.json") &&
           (member_like(members, "*/layer.tar") || member_like(members, "blobs/sha256/*") ||
            member_like(members,
                        "????????????????????????????????????????????????????????????????.tar*"));
}

static bool unpack_image(struct reading *reading, struct members *members, struct package *package)
{
    struct tree layout = {0};
    start_tree(&layout);
    struct file top = {reading->path, &layout.fs.fs, .fs_path = "."};
    bool done = unpack_members(reading, &layout, members) && read_image(reading, &top, package);
    arena_release(&layout.arena);
    return done;
}

const struct package_format image_format = {
    .kind = ELTOOL_PACKAGE_IMAGE,
    .installation = TAKEN_FOR_ROOT,
    .matches = is_image,
    .unpack = unpack_image,
};
