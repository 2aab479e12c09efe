#include "package/formats/image.h"

struct layers {
    struct reading *reading;
    const struct file *layout;
    const struct manifest *manifest;
    struct members *lists;
    atomic_size_t next;
};

static void test_layer(const struct layers *layers, size_t index, struct extent extent)
{
    const struct manifest *manifest = layers->manifest;
    struct blob blob = manifest->layers.items[index];
    bool is_as_listed = manifest->lists_contents && !is_compressed(container_of_extent(extent));
    require_blob_digest(layers->reading, extent,
                        is_as_listed ? manifest->contents.items[index] : blob.digest, blob.path);
}

/* Each layer is two jobs: its members, and its digest. */
static void *read_layers(void *data)
{
    struct layers *layers = data;
    struct reading *reading = layers->reading;
    for (size_t job;
         !reading->has_failed && (job = layers->next++) < 2 * layers->manifest->layers.count;) {
        struct extent extent;
        if (!open_blob(reading, layers->layout, layers->manifest->layers.items[job / 2], &extent))
            break;
        struct members *members = &layers->lists[job / 2];
        bool is_for_digest = job % 2;
        if (!is_for_digest && extent.size)
            read_members(reading, extent, AS_LAYER, members);
        /* A checksum that covers all of a layer makes a second test needless. */
        if (has_own_checksum(extent) ? !is_for_digest && members->has_rest : is_for_digest)
            test_layer(layers, job / 2, extent);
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
    side_by_side(2 * count, read_layers, &layers);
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

/* Many archives have a manifest.json, but only that of an image is a list with these keys. */
static const char *docker_manifest(const struct members *members, struct arena *arena)
{
    struct eltool_error ignored;
    const char *text;
    read_metadata(&(struct declaring){NULL, arena, &ignored}, members, "manifest.json", &text);
    bool is_list = text && text[strspn(text, SPACES)] == '[';
    return is_list && strstr(text, "\"Layers\"") && strstr(text, "\"Config\"") ? text : NULL;
}

static bool is_image(const struct members *members, const char *path)
{
    struct arena scratch = {0};
    (void)path;
    if (member_like(members, "oci-layout"))
        return member_like(members, "index.json");
    bool is_saved =
        docker_manifest(members, &scratch) ||
        (member_like(members, "manifest.json") &&
         (member_like(members, "*/layer.tar") || member_like(members, "blobs/sha256/*")));
    arena_release(&scratch);
    return is_saved;
}

/* Docker's list may give a layer any name. */
static bool has_all_parts(struct reading *reading, const struct members *members,
                          struct arena *arena)
{
    const struct package_member *member;
    const char *manifest = docker_manifest(members, arena);
    size_t wanted = reading->wanted_sizes.count;
    STAILQ_FOREACH (member, &members->all, order) {
        const struct attributes *its = &member->attributes;
        if (manifest && S_ISREG(its->mode) && its->kept.size < its->size &&
            strstr(manifest, arena_join(arena, base_name(member->name), "", "\"")))
            want_whole(reading, its->size);
    }
    return reading->wanted_sizes.count == wanted;
}

static bool unpack_image(struct reading *reading, struct members *members, struct package *package)
{
    struct tree layout = {0};
    start_tree(&layout);
    struct file top = {reading->path, &layout.fs.fs, .fs_path = "."};
    bool done = has_all_parts(reading, members, &layout.arena) &&
                unpack_members(reading, &layout, members) && read_image(reading, &top, package);
    arena_release(&layout.arena);
    return done;
}

const struct package_format image_format = {
    .kind = ELTOOL_PACKAGE_IMAGE,
    .installation = TAKEN_FOR_ROOT,
    .matches = is_image,
    .unpack = unpack_image,
};
