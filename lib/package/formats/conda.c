#include "package/formats/formats.h"

#define PAYLOAD "pkg-*.tar.zst"
#define INFO "info-*.tar.zst"
#define INDEX "info/index.json"

static bool is_conda(const struct members *members, const char *path)
{
    (void)path;
    if (members->container == CONTAINER_ZIP)
        return member_like(members, "metadata.json") && member_like(members, PAYLOAD);
    return member_like(members, INDEX);
}

/* ---- A match specification: NAME [VERSIONS [BUILD]] ---- */

/* The build follows after a space, or after a = that is no part of an operator. */
static size_t length_of_versions(const char *text)
{
    size_t end = strcspn(text, " [(");
    for (size_t i = 1; i < end; i++)
        if (text[i] == '=' && !strchr("<=>!~,|", text[i - 1]))
            return i;
    return end;
}

static bool read_specification(const struct declaring *to, const char *text)
{
    struct arena *arena = to->arena;
    const char *name = strstr(text, "::") ? strstr(text, "::") + strlen("::") : text;
    size_t length = strcspn(name, " <=>!~[");
    const char *versions = name + length + strspn(name + length, " ");
    struct dependency dependency = {.text = text};
    if (!length)
        return bad_field(to, "depends", text, "does not start with the name of a package");
    name = lower_case(arena, arena_copy(arena, name, length));
    versions = arena_copy(arena, versions, length_of_versions(versions));
    text_list choices = split_text(arena, *versions ? versions : "*", "|", false);
    list_each (choice, choices) {
        struct relation relation = {.name = name};
        text_list bounds = split_text(arena, *choice, ",", false);
        list_each (each, bounds) {
            struct bound bound = read_python_bound(arena, *each);
            if (bound.accepts)
                list_add(arena, &relation.bounds, bound);
        }
        list_add(arena, &dependency.choices, relation);
    }
    /* The other virtual packages, such as __unix, hold no files. */
    return (starts_with(name, "__") && !same_text(name, "__glibc")) ||
           declare_dependency(to, "depends", dependency);
}

bool read_conda_record(const struct declaring *to, const char *text, text_list *files)
{
    struct declarations *declared = to->declared;
    struct jansson json;
    json_t *record = parse_metadata(to, &json, INDEX, text);
    if (!record)
        return false;
    const char *subdir = arena_text(to->arena, json.string(json.member(record, "subdir")));
    json_t *depends = json.member(record, "depends"), *paths = json.member(record, "files");
    declared->name = lower_case(to->arena, json.string(json.member(record, "name")));
    declared->version = arena_text(to->arena, json.string(json.member(record, "version")));
    declared->is_for_any_machine = same_text(subdir, "noarch");
    if (subdir && !declared->is_for_any_machine) {
        list_add(to->arena, &declared->machines, subdir);
        list_add(to->arena, &declared->systems,
                 arena_copy(to->arena, subdir, strcspn(subdir, "-")));
    }
    bool is_read = !depends || json_is_array(depends) || json_is_null(depends) ||
                   bad_field(to, "depends", INDEX, "has no array there");
    for (size_t i = 0; is_read && i < json.length(depends); i++) {
        const char *item = arena_text(to->arena, json.string(json.element(depends, i)));
        is_read = item ? read_specification(to, item)
                       : bad_field(to, "depends", INDEX, "has something other than strings there");
    }
    for (size_t i = 0; files && i < json.length(paths); i++)
        if (json.string(json.element(paths, i)))
            list_add(to->arena, files,
                     arena_join(to->arena, "", "/", json.string(json.element(paths, i))));
    json.release(record);
    return is_read;
}

static bool read_index(const struct declaring *to, const struct members *members)
{
    const char *text;
    return read_metadata(to, members, INDEX, &text) && (!text || read_conda_record(to, text, NULL));
}

static bool unpack_conda(struct reading *reading, struct members *members, struct package *package)
{
    if (members->container != CONTAINER_ZIP)
        return declare(reading, members, package, read_index) &&
               unpack_archive(reading, members, package);
    return (!member_like(members, INFO) ||
            declare_from_inner(reading, members, INFO, package, read_index)) &&
           unpack_inner(reading, members, PAYLOAD, package->tree);
}

/* conda's channels have no drivers, and leave the display and two old parts of glibc to a system.
 */
const struct package_format conda_format = {
    .kind = ELTOOL_PACKAGE_CONDA,
    .installation = UNPACKED_WITH_DEPENDENCIES,
    .certain_glob = "*.conda",
    .possible_glob = "*-*-*.tar.bz2",
    .matches = is_conda,
    .unpack = unpack_conda,
    .compare_versions = compare_as_conda,
    .dependency_field = "depends",
    .libc_name = "glibc",
    .libc_packages = "__glibc",
    .system_libraries =
        "libcuda.so.1 libnvidia-*.so* libnvcuvid.so.1 libGL.so.1 libEGL.so.1 "
        "libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libcrypt.so.1",
};
