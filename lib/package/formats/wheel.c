#include <fnmatch.h>

#include "package/formats/formats.h"
#include "package/scratch.h"

/* As PEP 503 has it, so that Foo_Bar and foo.bar are one. */
static const char *normal_name(struct arena *arena, const char *name, size_t length)
{
    text_list words =
        split_text(arena, lower_case(arena, arena_copy(arena, name, length)), "-_.", false);
    const char *normal = words.count ? words.items[0] : "";
    for (size_t i = 1; i < words.count && i < NAME_MAX; i++)
        normal = arena_join(arena, normal, "-", words.items[i]);
    return normal;
}

/* NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl, of which a renamed wheel may keep only the end. */
static void read_wheel_name(const char *file_name, struct arena *arena,
                            struct declarations *declarations)
{
    text_list parts = split_text(arena, base_name(file_name), "-", true);
    if (parts.count < 2 || !matches_glob("*.whl", parts.items[parts.count - 1]))
        return;
    const char **last = &parts.items[parts.count - 1];
    declarations->platform_tags = arena_copy(arena, *last, strlen(*last) - strlen(".whl"));
    declarations->abi_tags = last[-1];
    declarations->python_tags = parts.count > 2 ? last[-2] : NULL;
    declarations->name = normal_name(arena, parts.items[0], strlen(parts.items[0]));
    declarations->version = parts.items[1];
}

/* NAME [EXTRAS] [VERSIONS] [; MARKER]. Only what belongs to an extra is taken to be optional. */
static bool read_requirement(const struct declaring *to, const char *text)
{
    struct arena *arena = to->arena;
    size_t length = strcspn(text, " <=>!~[(;@");
    if (!length)
        return bad_field(to, "Requires-Dist", text, "does not start with the name of a package");
    struct relation relation = {.name = normal_name(arena, text, length)};
    const char *marker = strchrnul(text, ';'), *versions = text + strcspn(text, "<=>!~;@");
    text_list bounds =
        split_text(arena, arena_copy(arena, versions, strcspn(versions, ");@")), ",", false);
    list_each (each, bounds) {
        struct bound bound = read_python_bound(arena, *each);
        if (bound.accepts)
            list_add(arena, &relation.bounds, bound);
    }
    return declare_relation(to, "Requires-Dist", relation, text, strstr(marker, "extra"));
}

static bool read_requirements(const struct declaring *to, const struct members *members)
{
    field_list fields = {0};
    const char *text;
    if (!read_metadata(to, members, "*.dist-info/METADATA", &text))
        return false;
    text = text ? text : "";
    /* As in Python's parser of mail, a line that is no field starts the description. */
    struct eltool_error ignored;
    read_paragraph(&(struct declaring){to->declared, to->arena, &ignored}, &text, &fields);
    list_each (field, fields)
        if (!strcasecmp(field->name, "Requires-Dist") && !read_requirement(to, field->value))
            return false;
    return true;
}

static bool is_wheel(const struct members *members, const char *path)
{
    return members->container == CONTAINER_ZIP &&
           (member_like(members, "*.dist-info/WHEEL") || matches_glob("*.whl", path));
}

/* pip knows no links, and writes the text of each link into a regular file. */
static bool flatten_links(struct reading *reading, struct members *members)
{
    struct package_member *member;
    STAILQ_FOREACH(member, &members->all, order)
    {
        struct attributes *attributes = &member->attributes;
        if (!member->link)
            continue;
        attributes->mode = S_IFREG | (attributes->mode & ACCESSPERMS);
        attributes->size = strlen(member->link);
        attributes->kept = reserve_scratch(reading->scratch, attributes->size, false);
        if (!write_scratch(reading, attributes->kept.offset, member->link, attributes->size))
            return false;
    }
    return true;
}

/* pip moves NAME.data/platlib's and purelib's files to the top. Links keep the old paths. */
static bool spread_libraries(struct reading *reading, struct members *members)
{
    struct package_member *member, *link = NULL;
    STAILQ_FOREACH(member, &members->all, order)
    {
        const char *name = member->name, *inside = strchr(name, '/');
        if (fnmatch("*.data/p[lu][ar][te]lib", name, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
            continue;
        size_t length = (size_t)(inside - name) + strlen("/platlib");
        member->name = name + length + (name[length] == '/');
        if (link && !strncmp(link->name, name, length))
            continue;
        if (!(link = arena_new(&members->arena, struct package_member, 1)))
            break;
        *link = (struct package_member){.name = arena_copy(&members->arena, name, length),
                                        .link = "..",
                                        .attributes = {.mode = S_IFLNK | ACCESSPERMS}};
        STAILQ_INSERT_HEAD(&members->all, link, order);
    }
    return !members->arena.exhausted || give_up_for_memory(reading);
}

static bool unpack_wheel(struct reading *reading, struct members *members, struct package *package)
{
    return declare(reading, members, package, read_requirements) &&
           flatten_links(reading, members) && spread_libraries(reading, members) &&
           unpack_archive(reading, members, package);
}

/* The libraries are for a tag such as linux_x86_64, which lists none. */
const struct package_format wheel_format = {
    .kind = ELTOOL_PACKAGE_WHEEL,
    .installation = UNPACKED_WITH_DEPENDENCIES,
    .read_name = read_wheel_name,
    .certain_glob = "*.whl",
    .matches = is_wheel,
    .unpack = unpack_wheel,
    .compare_versions = compare_as_conda,
    .dependency_field = "Requires-Dist",
    .reaches_dependencies_by_path = true,
    .system_libraries = "libstdc++.so.6 libgcc_s.so.1 libatomic.so.1 libz.so.1",
};
