#include "package/formats/formats.h"

#define PAYLOAD "pkg-*.tar.zst"
#define INFO "info-*.tar.zst"
#define INDEX "info/index.json"
#define HAS_PREFIX "info/has_prefix"
#define PATHS "info/paths.json"
#define USUAL_PLACEHOLDER "/opt/anaconda1anaconda2anaconda3"
#define QUOTES " \t\"'"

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

/* ---- The prefix of the build, which conda replaces in the files that are listed ---- */

/* Each line is PATH, or PLACEHOLDER MODE PATH, and a word may be in quotes. */
static void read_has_prefix(const struct declaring *to, const char *text)
{
    struct arena *arena = to->arena;
    text_list lines = split_text(arena, text, "\r\n", false);
    list_each (line, lines) {
        const char *mode =
            strstr(*line, " binary ") ? strstr(*line, " binary ") : strstr(*line, " text ");
        const char *placeholder =
            mode ? arena_copy(arena, *line, (size_t)(mode - *line)) : USUAL_PLACEHOLDER;
        map_add(arena, &to->declared->placeholders,
                trimmed(arena, mode ? strchr(mode + 1, ' ') : *line, QUOTES),
                trimmed(arena, placeholder, QUOTES));
    }
}

static bool read_paths(const struct declaring *to, const char *text)
{
    struct jansson json;
    json_t *record = parse_metadata(to, &json, PATHS, text);
    if (!record)
        return false;
    json_t *paths = json.member(record, "paths");
    for (size_t i = 0; i < json.length(paths); i++) {
        const char *path = json.string(json.member(json.element(paths, i), "_path"));
        const char *placeholder =
            json.string(json.member(json.element(paths, i), "prefix_placeholder"));
        if (path && placeholder)
            map_add(to->arena, &to->declared->placeholders, arena_text(to->arena, path),
                    arena_text(to->arena, placeholder));
    }
    json.release(record);
    return true;
}

/* A package may have either list. The older list is the shorter. */
static bool read_placeholders(const struct declaring *to, const struct members *members)
{
    const char *text;
    const struct package_member *paths = member_like(members, PATHS);
    bool has_older =
        member_like(members, HAS_PREFIX) || !paths || paths->attributes.size > MOST_METADATA_BYTES;
    if (!read_metadata(to, members, has_older ? HAS_PREFIX : PATHS, &text))
        return false;
    if (has_older)
        read_has_prefix(to, text);
    return has_older || !text || !strstr(text, "prefix_placeholder") || read_paths(to, text);
}

static bool read_info(const struct declaring *to, const struct members *members)
{
    const char *text;
    return read_metadata(to, members, INDEX, &text) &&
           (!text || read_conda_record(to, text, NULL)) && read_placeholders(to, members);
}

static bool is_info(const struct package_member *member)
{
    return is_word_of("info info/*", member->name);
}

static bool unpack_conda(struct reading *reading, struct members *members, struct package *package)
{
    if (members->container == CONTAINER_ZIP)
        return (!member_like(members, INFO) ||
                declare_from_inner(reading, members, INFO, package, read_info)) &&
               unpack_inner(reading, members, PAYLOAD, package->tree);
    bool is_declared = declare(reading, members, package, read_info);
    drop_members(members, is_info);
    return is_declared && unpack_archive(reading, members, package);
}

/* conda's channels have no drivers, and leave the display and libcrypt to a system. */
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
