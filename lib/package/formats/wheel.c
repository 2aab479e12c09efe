#include <fnmatch.h>
#include <stdio.h>

#include "package/formats/formats.h"
#include "package/scratch.h"

#define DESCRIPTION "*.dist-info/WHEEL"

enum {
    OLDEST_PYTHON = 6,
    NEWEST_PYTHON = 20
};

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

/* A wheel on standard input has no name, so its tags are those that it lists. */
static void add_tag(const struct declaring *to, const char *tag)
{
    struct declarations *declared = to->declared;
    const char **lists[] = {&declared->python_tags, &declared->abi_tags, &declared->platform_tags};
    text_list parts = split_text(to->arena, tag, "-", true);
    for (size_t i = 0; parts.count == COUNT_OF(lists) && i < parts.count; i++) {
        if (!*lists[i])
            *lists[i] = parts.items[i];
        else if (strlen(*lists[i]) < NAME_MAX &&
                 !matches_any(split_text(to->arena, *lists[i], ".", false), parts.items[i]))
            *lists[i] = arena_join(to->arena, *lists[i], ".", parts.items[i]);
    }
}

/* As in Python's parser of mail, a line that is no field starts the description. */
static bool read_fields(const struct declaring *to, const struct members *members, const char *glob,
                        field_list *fields)
{
    struct eltool_error ignored;
    const char *text;
    if (!read_metadata(to, members, glob, &text))
        return false;
    if (text)
        read_paragraph(&(struct declaring){to->declared, to->arena, &ignored}, &text, fields);
    return true;
}

static bool read_description(const struct declaring *to, const struct members *members)
{
    field_list fields = {0};
    if (!read_fields(to, members, DESCRIPTION, &fields) ||
        !read_fields(to, members, "*.dist-info/METADATA", &fields))
        return false;
    list_each (field, fields) {
        if (!strcasecmp(field->name, "Tag"))
            add_tag(to, field->value);
        if (!strcasecmp(field->name, "Requires-Dist") && !read_requirement(to, field->value))
            return false;
    }
    return true;
}

/* A zip of installed packages has several descriptions, or the installer's mark beside one. */
static bool is_wheel(const struct members *members, const char *path)
{
    const struct package_member *member;
    size_t descriptions = 0;
    if (members->container != CONTAINER_ZIP)
        return false;
    if (matches_glob("*.whl", path))
        return true;
    STAILQ_FOREACH (member, &members->all, order)
        descriptions += !fnmatch(DESCRIPTION, member->name, FNM_PATHNAME);
    return descriptions == 1 && !member_like(members, "*.dist-info/INSTALLER");
}

/* ---- Installing as pip does ---- */

static bool is_folder(const struct package_member *member)
{
    return S_ISDIR(member->attributes.mode);
}

/* pip keeps only whether a file can be run, and writes the text of a link into a regular file. */
static bool write_as_pip(struct reading *reading, struct package_member *member)
{
    struct attributes *attributes = &member->attributes;
    bool can_be_run = S_ISREG(attributes->mode) && attributes->mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    *attributes = (struct attributes){S_IFREG | (can_be_run ? 0755 : 0644),
                                      .size = attributes->size, attributes->kept};
    if (!member->link)
        return true;
    attributes->size = strlen(member->link);
    attributes->kept = reserve_scratch(reading->scratch, attributes->size, false);
    return write_scratch(reading, attributes->kept.offset, member->link, attributes->size);
}

struct installing {
    struct reading *reading;
    struct members made; /* the folders and links that come before the wheel's own files */
    struct map moved;    /* the folders of NAME.data that have their links */
};

/* A folder, or with a text a link. */
static void make(struct installing *installing, const char *name, const char *link,
                 enum listing listing)
{
    add_to_members(
        installing->reading, &installing->made,
        (struct package_member){
            .name = name,
            link,
            .attributes = {link ? S_IFLNK | ACCESSPERMS : S_IFDIR | 0755, .listing = listing}});
}

/* A search path names the folder of one release, and a wheel may be for several. */
static void make_prefix(struct installing *installing, const char *abi)
{
    char name[PATH_MAX];
    make(installing, WHEEL_PREFIX, NULL, NOT_LISTED);
    make(installing, ABOVE_WHEEL, NULL, NOT_LISTED);
    make(installing, ABOVE_WHEEL "/site-packages", "/", NOT_LISTED);
    for (int minor = OLDEST_PYTHON; minor <= NEWEST_PYTHON; minor++) {
        snprintf(name, sizeof name, "cp3%d", minor);
        if (abi && starts_with(abi, "cp3") && !strstr(abi, name))
            continue;
        snprintf(name, sizeof name, ABOVE_WHEEL ".%d%s", minor,
                 is_word_of("cp3*t", abi) ? "t" : "");
        make(installing, name, base_name(ABOVE_WHEEL), NOT_LISTED);
    }
}

/* A link at the old place keeps the member's own name working. */
static void move_from_data(struct installing *installing, struct package_member *member)
{
    static const struct {
        const char *glob, *place;
    } schemes[] = {{"*.data/platlib", ""},
                   {"*.data/purelib", ""},
                   {"*.data/scripts", WHEEL_PREFIX "/bin/"},
                   {"*.data/data", WHEEL_PREFIX "/"}};
    struct arena *arena = &installing->made.arena;
    const char *name = member->name, *slash = strchr(name, '/');
    const char *rest = slash && strstr(name, ".data/") ? strchr(slash + 1, '/') : NULL;
    const char *folder = rest ? arena_copy(arena, name, (size_t)(rest - name)) : NULL;
    for (size_t i = 0; folder && i < COUNT_OF(schemes); i++) {
        const char *place = schemes[i].place;
        if (fnmatch(schemes[i].glob, folder, FNM_PATHNAME) != 0)
            continue;
        member->name = arena_join(arena, place, "", rest + 1);
        if (!map_add(arena, &installing->moved, folder, folder))
            return;
        make(installing, folder, arena_join(arena, "..", "/", place),
             *place ? AS_FOLDER : AS_IT_IS);
        if (strstr(place, "/bin/"))
            make(installing, place, NULL, NOT_LISTED);
    }
}

static bool unpack_wheel(struct reading *reading, struct members *members, struct package *package)
{
    struct installing installing = {reading,
                                    .made.all = STAILQ_HEAD_INITIALIZER(installing.made.all)};
    struct package_member *member;
    if (!declare(reading, members, package, read_description))
        return false;
    make_prefix(&installing, package->declared.abi_tags);
    drop_members(members, is_folder);
    STAILQ_FOREACH (member, &members->all, order)
        if (write_as_pip(reading, member))
            move_from_data(&installing, member);
    if (installing.made.arena.exhausted)
        give_up_for_memory(reading);
    bool done = !reading->has_failed && unpack_archive(reading, &installing.made, package) &&
                unpack_archive(reading, members, package);
    arena_release(&installing.made.arena);
    return done;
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
