/* A plain tar, zip, cpio or SquashFS, and the steps that other formats are made of. */
#include <fnmatch.h>

#include "package/formats/formats.h"

const struct package_member *member_like(const struct members *members, const char *glob)
{
    const struct package_member *member;
    STAILQ_FOREACH (member, &members->all, order)
        if (fnmatch(glob, member->name, FNM_PATHNAME) == 0)
            return member;
    return NULL;
}

bool read_inner(struct reading *reading, const struct members *outer, const char *glob,
                struct members *inner)
{
    const struct package_member *archive = member_like(outer, glob);
    if (!archive)
        return give_up(reading, ELTOOL_MALFORMED, "is cut short or damaged: it has no %s", glob);
    expect_bytes(reading, archive->attributes.size);
    return read_members(reading, archive->attributes.kept, IN_PACKAGE, inner);
}

bool unpack_inner(struct reading *reading, const struct members *outer, const char *glob,
                  struct tree *tree)
{
    struct members inner = {0};
    bool done = read_inner(reading, outer, glob, &inner) && unpack_members(reading, tree, &inner);
    arena_release(&inner.arena);
    return done;
}

void drop_members(struct members *members, bool (*is_dropped)(const struct package_member *))
{
    struct package_member *member = STAILQ_FIRST(&members->all), *next;
    STAILQ_INIT(&members->all);
    for (; member; member = next) {
        next = STAILQ_NEXT(member, order);
        if (!is_dropped(member))
            STAILQ_INSERT_TAIL(&members->all, member, order);
    }
}

bool unpack_archive(struct reading *reading, struct members *members, struct package *package)
{
    return unpack_members(reading, package->tree, members);
}

const struct package_format plain_archive_format = {
    .kind = ELTOOL_PACKAGE_ARCHIVE,
    .installation = UNPACKED_WITH_OTHERS,
    .unpack = unpack_archive,
};
