/* Which layers make an image, and how the image is started. */
#include <bsd/string.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/json.h"
#include "base/map.h"
#include "package/formats/image.h"

enum {
    MOST_DOCUMENTS = 256,
    MOST_LAYERS = 512,
    SHORTEST_DIGEST = 64 /* in hex */
};

/* A part that is not given is empty. */
struct named_platform {
    const char *system, *architecture, *variant;
};

/* An entry of an index. */
struct listed {
    struct blob blob;
    struct named_platform
        platform; /* by which a runtime chooses, whatever the configuration says */
};

struct search {
    struct reading *reading;
    const struct file *layout;
    struct arena *arena;
    struct jansson json;
    struct map seen; /* documents, by their paths */
    LIST(struct listed) pending;
    LIST(struct manifest) images;
};

int find_in_layout(const struct file *layout, const char *name, char buffer[PATH_MAX],
                   struct file *file)
{
    if (snprintf(buffer, PATH_MAX, "%s/%s", layout->fs_path, name) >= PATH_MAX)
        return ENAMETOOLONG;
    *file = (struct file){name, layout->fs, .fs_path = buffer};
    return file->fs->look_up(file->fs, buffer, &file->status);
}

static bool is_in_layout(const struct file *layout, const char *name)
{
    char buffer[PATH_MAX];
    struct file file;
    return !find_in_layout(layout, name, buffer, &file);
}

static bool refuse_blob(struct reading *reading, const char *path, const char *why)
{
    return give_up(reading, ELTOOL_MALFORMED, "is no whole image: %.200s: %s", path, why);
}

bool open_blob(struct reading *reading, const struct file *layout, struct blob blob,
               struct extent *extent)
{
    struct eltool_error error;
    char buffer[PATH_MAX];
    struct file file;
    if (strstr(blob.path, ".."))
        return refuse_blob(reading, blob.path, "this name leads out of it");
    int failure = find_in_layout(layout, blob.path, buffer, &file);
    if (failure)
        return refuse_blob(reading, blob.path, strerror(failure));
    if (blob.size >= 0 && (uint64_t)blob.size != file.status.size)
        return refuse_blob(reading, blob.path, "it is cut short, or not of the size that is given");
    if (!file_open(&file, extent, &error))
        return refuse_blob(reading, blob.path, error.message);
    if (extent->size == file.status.size)
        return true;
    file_close(*extent);
    return refuse_blob(reading, blob.path, "no image keeps a part of itself under such a name");
}

bool require_blob_digest(struct reading *reading, struct extent extent, const char *digest,
                         const char *path)
{
    char algorithm[32];
    const char *hex = digest ? strchr(digest, ':') : NULL;
    if (!hex || strlen(++hex) < SHORTEST_DIGEST)
        return true;
    strlcpy(algorithm, digest, MIN((size_t)(hex - digest), sizeof algorithm));
    return require_digest_of(reading, extent, algorithm, hex, path);
}

static json_t *parse_extent(struct search *search, const char *path, struct extent extent)
{
    json_error_t error = {0};
    json_t *document = NULL;
    if (spend(search->reading, MANIFEST_BYTES, extent.size)) {
        char *text = calloc(extent.size + 1, 1);
        if (text && extent_read(extent, text, extent.size, 0) >= 0)
            document = search->json.parse(text, JSON_ALLOW_NUL, &error);
        else
            give_up(search->reading, ELTOOL_SYSTEM, "%s: %s", path, strerror(errno));
        free(text);
    }
    if (!document)
        refuse_blob(search->reading, path, error.text);
    return document;
}

/* NULL if the reading has been given up. */
static json_t *read_document(struct search *search, struct blob blob)
{
    struct extent extent = {0};
    map_add(search->arena, &search->seen, blob.path, search);
    if (search->seen.count > MOST_DOCUMENTS)
        give_up(search->reading, ELTOOL_LIMIT, "has more than %d manifests and configurations",
                MOST_DOCUMENTS);
    if (search->reading->has_failed || !open_blob(search->reading, search->layout, blob, &extent))
        return NULL;
    json_t *document = require_blob_digest(search->reading, extent, blob.digest, blob.path)
                           ? parse_extent(search, blob.path, extent)
                           : NULL;
    file_close(extent);
    return document;
}

/* Empty if the value is absent. */
static const char *text_of(struct search *search, const json_t *value)
{
    const char *text = search->json.string(value);
    return arena_text(search->arena, text ? text : "");
}

static const char *text_in(struct search *search, const json_t *object, const char *key)
{
    return text_of(search, search->json.member(object, key));
}

static void add_texts(struct search *search, const json_t *object, const char *key,
                      text_list *texts)
{
    const json_t *array = search->json.member(object, key);
    for (size_t i = 0; i < search->json.length(array); i++)
        list_add(search->arena, texts, text_of(search, search->json.element(array, i)));
}

static struct blob blob_of(struct search *search, const json_t *descriptor)
{
    const char *digest = text_in(search, descriptor, "digest");
    const json_t *size = search->json.member(descriptor, "size");
    int length = (int)strcspn(digest, ":");
    const char *path = arena_printf(search->arena, "blobs/%.*s/%s", length, digest,
                                    digest + length + (digest[length] == ':'));
    return (struct blob){path, size ? search->json.integer(size) : -1, digest};
}

/* Docker's own list has only paths, but a configuration and a blob are named for their digests. */
static struct blob named_blob(struct search *search, const char *path)
{
    const char *name =
        base_name(path) + (starts_with(base_name(path), "sha256:") ? strlen("sha256:") : 0);
    int length = (int)strspn(name, DIGITS "abcdef");
    bool is_named =
        length == SHORTEST_DIGEST && (same_text(name + length, ".json") || !name[length]);
    return (struct blob){
        path, -1, is_named ? arena_printf(search->arena, "sha256:%.*s", length, name) : NULL};
}

/* Runtimes take the kernel's and Debian's names for those of Go. */
static const char *usual_architecture(const char *name)
{
    static const char *const others[][2] = {
        {"x86_64 x86-64", "amd64"}, {"aarch64", "arm64"}, {"i386", "386"}, {"armhf armel", "arm"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (is_word_of(others[i][0], name))
            return others[i][1];
    return name;
}

static struct named_platform platform_in(struct search *search, const json_t *object)
{
    return (struct named_platform){
        lower_case(search->arena, text_in(search, object, "os")),
        usual_architecture(lower_case(search->arena, text_in(search, object, "architecture"))),
        text_in(search, object, "variant")};
}

/* Signatures and attestations are laid out as images are, but their system is absent or unknown. */
static void add_image(struct search *search, struct blob configuration, struct manifest image,
                      struct named_platform listed)
{
    json_t *document =
        map_get(&search->seen, configuration.path) ? NULL : read_document(search, configuration);
    if (!document)
        return;
    const json_t *start = search->json.member(document, "config");
    const json_t *layers = search->json.member(document, "rootfs");
    struct named_platform own = platform_in(search, document);
    bool is_listed = listed.architecture && *listed.architecture;
    const char *system = is_listed && *listed.system ? listed.system : own.system;
    const char *variant =
        is_listed && (*listed.variant || !same_text(listed.architecture, own.architecture))
            ? listed.variant
            : own.variant;
    struct image_settings *settings = &image.settings;
    image.lists_contents = search->json.member(layers, "diff_ids");
    add_texts(search, layers, "diff_ids", &image.contents);
    settings->architecture = is_listed ? listed.architecture : own.architecture;
    settings->user = text_in(search, start, "User");
    settings->working_folder = text_in(search, start, "WorkingDir");
    add_texts(search, start, "Entrypoint", &settings->command);
    /* With one empty word an image takes back the entry point of its base. */
    if (settings->command.count == 1 && !*settings->command.items[0])
        settings->command.count = 0;
    add_texts(search, start, "Cmd", &settings->command);
    add_texts(search, start, "Env", &settings->environment);
    image.platform = arena_printf(search->arena, "%s/%s%s%s", system, settings->architecture,
                                  *variant ? "/" : "", variant);
    if (*system && !same_text(system, "unknown"))
        list_add(search->arena, &search->images, image);
    search->json.release(document);
}

static bool has_few_layers(struct search *search, const json_t *layers)
{
    return search->json.length(layers) <= MOST_LAYERS ||
           give_up(search->reading, ELTOOL_LIMIT, "has more than %d layers", MOST_LAYERS);
}

/* A descriptor of another type is to be ignored, as the specification says. */
static bool has_type(struct search *search, const json_t *descriptor, const char *glob)
{
    const char *type = text_in(search, descriptor, "mediaType");
    return !*type || matches_glob(glob, type);
}

static void add_oci_image(struct search *search, const json_t *manifest,
                          struct named_platform listed)
{
    struct manifest image = {0};
    const json_t *layers = search->json.member(manifest, "layers");
    const json_t *configuration = search->json.member(manifest, "config");
    if (!has_type(search, configuration, "application/vnd.*.image.*json") ||
        !has_few_layers(search, layers))
        return;
    for (size_t i = 0; i < search->json.length(layers); i++)
        list_add(search->arena, &image.layers, blob_of(search, search->json.element(layers, i)));
    add_image(search, blob_of(search, configuration), image, listed);
}

/* `docker save` lists every platform of an image, and holds only the platforms that were pulled. */
static void add_listed(struct search *search, const json_t *descriptors)
{
    for (size_t i = 0; i < search->json.length(descriptors); i++) {
        const json_t *descriptor = search->json.element(descriptors, i);
        struct listed listed = {blob_of(search, descriptor),
                                platform_in(search, search->json.member(descriptor, "platform"))};
        bool is_there =
            search->json.length(descriptors) == 1 || is_in_layout(search->layout, listed.blob.path);
        if (is_there && has_type(search, descriptor, "application/vnd.*json"))
            list_add(search->arena, &search->pending, listed);
    }
}

static void read_oci_layout(struct search *search)
{
    list_add(search->arena, &search->pending,
             (struct listed){.blob = named_blob(search, "index.json")});
    for (size_t i = 0; i < search->pending.count; i++) {
        struct blob blob = search->pending.items[i].blob;
        json_t *document = map_get(&search->seen, blob.path) ? NULL : read_document(search, blob);
        if (!document)
            continue;
        if (search->json.member(document, "layers"))
            add_oci_image(search, document, search->pending.items[i].platform);
        else
            add_listed(search, search->json.member(document, "manifests"));
        search->json.release(document);
    }
}

static void read_docker_layout(struct search *search)
{
    json_t *images = read_document(search, named_blob(search, "manifest.json"));
    for (size_t i = 0; i < search->json.length(images); i++) {
        const json_t *listed = search->json.element(images, i);
        const json_t *layers = search->json.member(listed, "Layers");
        struct manifest image = {0};
        if (!has_few_layers(search, layers))
            break;
        for (size_t k = 0; k < search->json.length(layers); k++)
            list_add(search->arena, &image.layers,
                     named_blob(search, text_of(search, search->json.element(layers, k))));
        add_image(search, named_blob(search, text_in(search, listed, "Config")), image,
                  (struct named_platform){0});
    }
    if (images)
        search->json.release(images);
}

/* linux/arm fits linux/arm/v7, and linux/arm64/v8 fits linux/arm64. */
static bool platform_fits(const char *wanted, const char *offered)
{
    size_t length = 0;
    while (wanted[length] && wanted[length] == offered[length])
        length++;
    const char *rest = wanted[length] ? wanted + length : offered + length;
    bool one_ends = !wanted[length] || !offered[length];
    return one_ends && (!*rest || (*rest == '/' && memchr(wanted, '/', length)));
}

static const char *usual_platform(struct arena *arena, const char *platform)
{
    text_list parts = split_text(arena, platform, "/", true);
    if (parts.count < 2)
        return platform;
    return arena_printf(arena, "%s/%s%s", parts.items[0], usual_architecture(parts.items[1]),
                        strchrnul(strchr(platform, '/') + 1, '/'));
}

static bool choose_image(struct search *search, struct manifest *chosen)
{
    struct reading *reading = search->reading;
    const char *wanted = usual_platform(search->arena, reading->options->platform);
    text_list platforms = {0};
    size_t fitting = 0;
    bool are_alike = true, has_exact = false;
    list_each (image, search->images)
        has_exact |= same_text(wanted, image->platform);
    list_each (image, search->images) {
        list_add(search->arena, &platforms, image->platform);
        if (has_exact ? !same_text(wanted, image->platform)
                      : wanted && !platform_fits(wanted, image->platform))
            continue;
        are_alike &= !fitting++ || same_text(image->platform, chosen->platform);
        *chosen = *image;
    }
    const char *all = join_texts(search->arena, platforms, platforms.count);
    if (!platforms.count)
        return give_up(reading, ELTOOL_MALFORMED, "is laid out as an image, but holds none");
    if (!fitting)
        return give_up(reading, ELTOOL_INVALID, "has no image for %s, only for %s", wanted, all);
    if (fitting > 1 && are_alike)
        return give_up(reading, ELTOOL_INVALID, "holds %zu images for %s; save one by itself",
                       fitting, chosen->platform);
    return fitting == 1 ||
           give_up(reading, ELTOOL_INVALID, "has images for %s; choose one with --platform", all);
}

bool read_manifest(struct reading *reading, const struct file *layout, struct arena *arena,
                   struct manifest *manifest)
{
    struct search search = {reading, layout, .arena = arena};
    struct eltool_error error;
    if (!open_jansson(&search.json, &error))
        return give_up(reading, error.status, "%s", error.message);
    if (is_in_layout(layout, "oci-layout"))
        read_oci_layout(&search);
    /* Docker 25 could leave its index empty. */
    if (!search.images.count && is_in_layout(layout, "manifest.json"))
        read_docker_layout(&search);
    if (arena->exhausted)
        return give_up_for_memory(reading);
    if (reading->has_failed || !choose_image(&search, manifest))
        return false;
    return !manifest->lists_contents || manifest->contents.count == manifest->layers.count ||
           give_up(reading, ELTOOL_MALFORMED,
                   "is no whole image: its manifest lists %zu layers, and its configuration %zu",
                   manifest->layers.count, manifest->contents.count);
}

/* Of two variables with one name, the later counts. */
const char *image_variable(const struct image_settings *settings, const char *name)
{
    const char *value = NULL;
    list_each (variable, settings->environment)
        if (starts_with(*variable, name) && (*variable)[strlen(name)] == '=')
            value = *variable + strlen(name) + 1;
    return value;
}
