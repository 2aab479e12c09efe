#include <fnmatch.h>

#include "package/formats/formats.h"
#include "package/scratch.h"

/* The name ends in -ABI-PLATFORM.whl, and each of the two may join several tags with dots. */
static void read_wheel_name(const char *file_name, struct arena *arena,
                            struct declarations *declarations)
{
    text_list parts = split_text(arena, base_name(file_name), "-", true);
    if (parts.count < 2 || !matches_glob("*.whl", parts.items[parts.count - 1]))
        return;
    const char *abi = parts.items[parts.count - 2], *tags = parts.items[parts.count - 1];
    declarations->platform_tags = arena_copy(arena, tags, strlen(tags) - strlen(".whl"));
    declarations->python = starts_with(abi, "cp3") && !strchr(abi, '.') ? abi + strlen("cp") : NULL;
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
    return flatten_links(reading, members) && spread_libraries(reading, members) &&
           unpack_archive(reading, members, package);
}

const struct package_format wheel_format = {
    .kind = ELTOOL_PACKAGE_WHEEL,
    .installation = UNPACKED_ALONE,
    .read_name = read_wheel_name,
    .certain_glob = "*.whl",
    .matches = is_wheel,
    .unpack = unpack_wheel,
};
