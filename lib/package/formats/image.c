#include "package/image.h"

#include "package/unpack.h"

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

bool read_image(struct reading *reading, const struct file *layout, struct tree *tree,
                struct image_settings *settings)
{
    struct manifest manifest = {0};
    if (!read_manifest(reading, layout, &tree->arena, &manifest))
        return false;
    size_t count = manifest.layers.count;
    struct layers layers = {reading, layout, &manifest,
                            .lists = arena_new(&tree->arena, struct members, count + 1)};
    if (!layers.lists)
        return give_up_for_memory(reading);
    *settings = manifest.settings;
    expect_bytes(reading, size_of_layers(layout, &manifest));
    side_by_side(count, read_layers, &layers);
    for (size_t i = 0; i < count; i++) {
        if (!reading->has_failed)
            apply_layer(reading, tree, &layers.lists[i]);
        arena_release(&layers.lists[i].arena);
    }
    return !reading->has_failed;
}
