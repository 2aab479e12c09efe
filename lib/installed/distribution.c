#include "installed/distribution.h"

#include "package/formats/formats.h"

enum verdict {
    NOT_YET_KNOWN,
    UNCHANGED,
    CHANGED
};

/* ---- A conda record, most of whose megabytes no question needs ---- */

/* The caller releases the value. NULL if the record does not have the key. */
static json_t *part_of_record(struct distribution *distribution,
                              const struct known_package *package, const struct jansson *json,
                              const char *quoted_key)
{
    struct arena scratch = {0};
    struct eltool_error ignored;
    json_error_t cause;
    const char *text =
        database_text(distribution->catalog.root, package->record, &scratch, &ignored);
    const char *key = text ? strstr(text, quoted_key) : NULL;
    json_t *value =
        key ? json->parse(key + strlen(quoted_key), JSON_DISABLE_EOF_CHECK, &cause) : NULL;
    distribution->catalog.arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
    return value;
}

/* A name such as __glibc stands for the system, and not for a package. */
static void add_dependencies(struct distribution *distribution, const struct jansson *json,
                             struct known_package *package)
{
    struct arena *arena = &distribution->catalog.arena;
    struct eltool_error ignored;
    json_t *depends = part_of_record(distribution, package, json, "\"depends\":");
    for (size_t i = 0; i < json->length(depends); i++) {
        const char *text = json->string(json->element(depends, i));
        if (text && !starts_with(text, "__"))
            declare_relation(
                &(struct declaring){&package->declared, arena, &ignored}, "depends",
                (struct relation){.name = arena_copy(arena, text, strcspn(text, " <>=!~["))}, "",
                false);
    }
    if (depends)
        json->release(depends);
}

/* The record's name is NAME-VERSION-BUILD.json. */
static void add_record(struct distribution *distribution, const struct jansson *json,
                       const char *path)
{
    struct arena *arena = &distribution->catalog.arena;
    struct known_package package = {&conda_format, .top = distribution->top, .record = path};
    const char *name = base_name(path), *end = name + strlen(name);
    for (int dashes = 0; dashes < 2 && end > name;)
        dashes += *--end == '-';
    package.declared.name = arena_copy(arena, name, (size_t)(end - name));
    json_t *files = part_of_record(distribution, &package, json, "\"files\":");
    for (size_t i = 0; i < json->length(files); i++) {
        const char *file = json->string(json->element(files, i));
        if (file && !is_named_as_data(file))
            list_add(arena, &package.files, arena_join(arena, "", "/", file));
    }
    if (files)
        json->release(files);
    add_dependencies(distribution, json, &package);
    add_known(&distribution->catalog, package);
}

/* Replacing the placeholder changes a file, and not every installer notes the new digest. */
static void read_conda_digests(struct distribution *distribution,
                               const struct known_package *package, struct file_digests *digests)
{
    struct arena *arena = &distribution->catalog.arena;
    struct eltool_error ignored;
    struct jansson json;
    json_t *data = open_jansson(&json, &ignored)
                       ? part_of_record(distribution, package, &json, "\"paths_data\":")
                       : NULL;
    digests->algorithm = "sha256";
    if (!data)
        return;
    json_t *paths = json.member(data, "paths");
    for (size_t i = 0; i < json.length(paths); i++) {
        json_t *entry = json.element(paths, i);
        const char *path = json.string(json.member(entry, "_path"));
        const char *digest = json.string(json.member(entry, "sha256_in_prefix"));
        if (!digest && !json.string(json.member(entry, "prefix_placeholder")))
            digest = json.string(json.member(entry, "sha256"));
        if (path && digest && !is_named_as_data(path))
            map_add(arena, &digests->by_name, arena_text(arena, path), arena_text(arena, digest));
    }
    json.release(data);
}

/* ---- Any distribution ---- */

static bool may_be_code(const char *path)
{
    if (strstr(path, "/share/") || strstr(path, "/include/") || starts_with(path, "/etc/"))
        return is_named_as_library(path);
    return !is_named_as_data(path);
}

static void read_apk_digests(struct arena *arena, const struct known_package *package,
                             struct file_digests *digests)
{
    digests->algorithm = "sha1";
    list_each (path, package->files) {
        const char *checksum = map_get(&package->checksums, *path);
        const char *digest = checksum ? hex_of_base64(arena, checksum) : NULL;
        if (digest)
            map_add(arena, &digests->by_name, *path + strlen("/"), digest);
    }
}

static void index_files(struct distribution *distribution, struct known_package *package)
{
    struct arena *arena = &distribution->catalog.arena, scratch = {0};
    text_list paths = files_in(&distribution->catalog, package, &scratch), kept = {0};
    list_each (each, paths) {
        const char *path = may_be_code(*each) ? arena_text(arena, *each) : NULL;
        owned_list *files = path ? map_record(arena, &distribution->by_name, base_name(path),
                                              strlen(base_name(path)), owned_list)
                                 : NULL;
        if (!files)
            continue;
        list_add(arena, files, (struct owned_file){package, path});
        list_add(arena, &kept, path);
    }
    package->files = kept;
    arena->exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

void open_distribution(struct distribution *distribution, const struct root *root,
                       const char *environment)
{
    struct catalog *catalog = &distribution->catalog;
    struct eltool_error ignored;
    struct jansson json;
    *distribution =
        (struct distribution){{.root = root}, .top = environment ? environment : root->path};
    const char *folder = arena_join(&catalog->arena, distribution->top, "/", "conda-meta");
    text_list records = environment && open_jansson(&json, &ignored)
                            ? root_names(root, &catalog->arena, folder, "*.json")
                            : (text_list){0};
    list_each (record, records)
        add_record(distribution, &json, arena_join(&catalog->arena, folder, "/", *record));
    if (!environment)
        read_database(catalog);
    list_each (package, catalog->all)
        index_files(distribution, *package);
}

static int find_installed(struct distribution *distribution, const struct owned_file *file,
                          struct found *found)
{
    return root_find(distribution->catalog.root,
                     arena_join(&distribution->catalog.arena, distribution->top, "", file->path),
                     found);
}

static owned_list files_called(const struct distribution *distribution, const char *name)
{
    const owned_list *files = map_get(&distribution->by_name, base_name(name));
    return files ? *files : (owned_list){0};
}

/* /lib and /usr/lib may be one folder, so paths are compared by what they lead to. */
const struct owned_file *origin_of(struct distribution *distribution, const char *path)
{
    struct found real, listed;
    if (root_find_real(distribution->catalog.root, path, &real))
        return NULL;
    owned_list files = files_called(distribution, real.file.path);
    list_each (file, files)
        if (!find_installed(distribution, file, &listed) &&
            same_file(listed.file.status.id, real.file.status.id))
            return file;
    return NULL;
}

bool has_lost_file(struct distribution *distribution, const char *name)
{
    struct found found;
    owned_list files = files_called(distribution, name);
    list_each (file, files)
        if (find_installed(distribution, file, &found))
            return true;
    return false;
}

static const struct file_digests *digests_of(struct distribution *distribution,
                                             const struct known_package *package)
{
    struct arena *arena = &distribution->catalog.arena;
    const char *key = package->info     ? package->info
                      : package->record ? package->record
                                        : package->declared.name;
    struct file_digests *digests =
        map_record(arena, &distribution->digests, key, strlen(key), struct file_digests);
    if (!digests || digests->algorithm)
        return digests;
    if (package->record)
        read_conda_digests(distribution, package, digests);
    else if (package->info)
        *digests =
            read_md5sums(arena, control_file_of(&distribution->catalog, package, "md5sums", arena));
    else
        read_apk_digests(arena, package, digests);
    return digests;
}

/* apk has a digest of a link's text too. */
static bool is_link(struct distribution *distribution, const struct owned_file *file)
{
    struct found found;
    const char *path = arena_join(&distribution->catalog.arena, distribution->top, "", file->path);
    return !root_find_real(distribution->catalog.root, path, &found) &&
           !same_text(base_name(found.file.path), base_name(path));
}

static bool has_its_digest(struct distribution *distribution, const struct owned_file *file)
{
    const struct file_digests *digests = digests_of(distribution, file->owner);
    const char *listed = digests ? map_get(&digests->by_name, file->path + strlen("/")) : NULL;
    struct eltool_error error = {0};
    struct extent extent;
    struct found found;
    if (find_installed(distribution, file, &found))
        return false;
    if (!listed || is_link(distribution, file) || !file_open_whole(&found.file, &extent, &error))
        return true;
    require_digest_of(&(struct reading){file->path, .error = &error}, extent, digests->algorithm,
                      listed, file->path);
    file_close(extent);
    return error.status != ELTOOL_MALFORMED;
}

bool is_unchanged(struct distribution *distribution, const struct owned_file *file)
{
    enum verdict *verdict = map_record(&distribution->catalog.arena, &distribution->verdicts,
                                       file->path, strlen(file->path), enum verdict);
    if (verdict && *verdict == NOT_YET_KNOWN)
        *verdict = has_its_digest(distribution, file) ? UNCHANGED : CHANGED;
    return verdict && *verdict == UNCHANGED;
}

bool seems_unchanged(struct distribution *distribution, const struct owned_file *file)
{
    const struct known_package *package = file->owner;
    const char *record =
        package->info ? arena_join(&distribution->catalog.arena, package->info, ".", "list")
        : package->record
            ? package->record
            : arena_join(&distribution->catalog.arena, distribution->top, "", APK_DATABASE);
    struct found found;
    uint64_t installed =
        root_find(distribution->catalog.root, record, &found) ? 0 : found.file.status.modified;
    return !find_installed(distribution, file, &found) &&
           (found.file.status.modified <= installed || is_unchanged(distribution, file));
}

/* A package may ship a link whose file comes with another package, so only a digest shows a file.
 */
static bool is_intact(struct distribution *distribution, struct known_package *package)
{
    const struct file_digests *digests = digests_of(distribution, package);
    const char *name = package->declared.name;
    enum verdict *verdict = map_record(&distribution->catalog.arena, &distribution->verdicts, name,
                                       strlen(name), enum verdict);
    if (!verdict || *verdict != NOT_YET_KNOWN)
        return verdict && *verdict == UNCHANGED;
    *verdict = UNCHANGED;
    list_each (path, package->files)
        if (digests && map_get(&digests->by_name, *path + strlen("/")) &&
            !seems_unchanged(distribution, &(struct owned_file){package, *path}))
            *verdict = CHANGED;
    return *verdict == UNCHANGED;
}

static bool is_intact_down_to(struct distribution *distribution, struct known_package *package,
                              int depth)
{
    for (size_t i = 0; depth && i < package->declared.dependencies.count; i++) {
        const struct dependency *dependency = &package->declared.dependencies.items[i];
        list_each (choice, dependency->choices) {
            known_list packages = packages_called(&distribution->catalog, choice->name);
            list_each (other, packages)
                if (!dependency->is_optional &&
                    !is_word_of(package->format->libc_packages, choice->name) &&
                    !is_intact_down_to(distribution, *other, depth - 1))
                    return false;
        }
    }
    return is_intact(distribution, package);
}

/* A plugin depends on a server, and the server on the package that has the program. */
bool is_intact_with_dependencies(struct distribution *distribution, struct known_package *package)
{
    return is_intact_down_to(distribution, package, 2);
}

static bool lacks_one(struct distribution *distribution, const struct known_package *package,
                      bool is_optional)
{
    list_each (dependency, package->declared.dependencies) {
        bool is_there = dependency->is_optional != is_optional;
        list_each (choice, dependency->choices)
            is_there |= packages_called(&distribution->catalog, choice->name).count ||
                        is_word_of(PACKAGES_WITHOUT_CODE, choice->name);
        if (!is_there)
            return true;
    }
    return false;
}

bool lacks_dependency(struct distribution *distribution, const struct known_package *package)
{
    return lacks_one(distribution, package, false);
}

bool lacks_recommendation(struct distribution *distribution, const struct known_package *package)
{
    return lacks_one(distribution, package, true);
}
