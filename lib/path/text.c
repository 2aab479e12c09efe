/* The text of a file that an option names. */
#include "base/io.h"
#include "path/root.h"

static const char *read_found(const struct file *file, struct arena *arena, const char *path,
                              struct eltool_error *error)
{
    struct span bytes;
    if (!file_map(file, &bytes, error))
        return NULL;
    const char *text =
        read_stream(arena, fmemopen((void *)bytes.data, bytes.size, "r"), path, error);
    file_unmap(bytes);
    return text;
}

/* Of most members only the start is kept, so their package is read once more. */
static const char *read_whole_member(const struct root *root, struct arena *arena, const char *path,
                                     struct eltool_error *error)
{
    struct root whole;
    struct package_options options = root->mounts->options;
    options.keeps_all = true;
    bool is_open = root_open(&whole, arena, root->length ? root->path : NULL, &options, error);
    const char *text = is_open ? root_read_text(&whole, arena, path, error) : NULL;
    root_close(&whole);
    return text;
}

const char *root_read_text(const struct root *root, struct arena *arena, const char *path,
                           struct eltool_error *error)
{
    struct found found = {0};
    int failure = resolve_path(root, path, TYPED | OPENS_PACKAGES, &found);
    /* Only the kernel can follow a path such as /dev/stdin. */
    if (!found.mount && !is_inside(root, found.buffer))
        return read_text(arena, path, error);
    if (failure) {
        fail_to_find(error, path, failure, &found);
        return NULL;
    }
    const char *text = read_found(&found.file, arena, path, error);
    bool is_cut = !text && error->status == ELTOOL_UNSUPPORTED && !root->mounts->options.keeps_all;
    return is_cut ? read_whole_member(root, arena, path, error) : text;
}
