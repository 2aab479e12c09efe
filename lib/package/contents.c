/* Taking in a member: listing it, and copying the part that is needed into the scratch file. */
#include <ar.h>
#include <elf.h>
#include <fnmatch.h>

#include "package/members.h"
#include "package/scratch.h"

enum {
    LEAST_BORROWED = 1 << 20 /* since borrowing can cost a descriptor */
};

static const char *plain_name(struct arena *arena, const char *name)
{
    while (*name == '/' || starts_with(name, "./"))
        name++;
    size_t length = strlen(name);
    while (length && name[length - 1] == '/')
        length--;
    return arena_copy(arena, name, length);
}

struct package_member *add_to_members(struct reading *reading, struct members *members,
                                      struct package_member member)
{
    if (!spend(reading, MEMBERS, 1) || !spend(reading, UNPACKED_BYTES, member.attributes.size) ||
        !spend(reading, NAME_BYTES, strlen(member.name) + (member.link ? strlen(member.link) : 0)))
        return NULL;
    struct package_member *added = arena_new(&members->arena, struct package_member, 1);
    member.name = plain_name(&members->arena, member.name);
    member.link = arena_text(&members->arena, member.link);
    member.attributes.kept.is_borrowed = true;
    if (members->arena.exhausted) {
        give_up_for_memory(reading);
        return NULL;
    }
    *added = member;
    STAILQ_INSERT_TAIL(&members->all, added, order);
    return added;
}

static bool matches_one(const char *const *globs, const char *name)
{
    while (*globs && !matches_glob(*globs, name))
        globs++;
    return *globs;
}

/* A layer or a manifest of an image, or the archive in a deb or a conda package. */
static bool may_be_inner_part(const char *name)
{
    static const char *const at_the_top[] = {"*.tar",    "*.tar.*",     "*.json",
                                             "sha256:*", "metadata.gz", NULL};
    if (!strchr(name, '/'))
        return matches_one(at_the_top, name);
    return starts_with(name, "blobs/") || same_text(base_name(name), "layer.tar");
}

/* What the loader and libc read besides ELF files, and linker scripts named as libraries. */
static bool may_be_settings(const char *name)
{
    static const char *const names[] = {"*.so",   "ld.so.*", "*.conf", "gconv-modules*",
                                        "passwd", "group",   NULL};
    return starts_with(name, "etc/") || strstr(name, "/etc/") ||
           matches_one(names, base_name(name));
}

/* Where a package describes itself, and a system what is installed. */
static bool may_be_metadata(const char *name)
{
    static const char *const names[] = {"control",
                                        "symbols",
                                        "shlibs",
                                        "md5sums",
                                        "meta/snap.yaml",
                                        "info/has_prefix",
                                        "info/paths.json",
                                        "*.dist-info/WHEEL",
                                        ".PKGINFO",
                                        "info/index.json",

                                        "*.dist-info/METADATA",
                                        "*var/lib/dpkg/status*",
                                        "*var/lib/dpkg/info/*.list",
                                        "*var/lib/dpkg/info/*.md5sums",
                                        "*var/lib/dpkg/info/*.symbols",
                                        "*var/lib/dpkg/info/*.shlibs",
                                        "*lib/apk/db/installed",
                                        "*conda-meta/*.json",
                                        NULL};
    return matches_one(names, name) || !fnmatch("*/package.json", name, FNM_PATHNAME);
}

/* Deep in an image there are many jars and compressed manuals that nobody will ask for. */
static bool is_inner_package(const struct reading *reading, const char *name, struct span start)
{
    return container_of(start) != CONTAINER_NONE &&
           (!strchr(name, '/') || reading->is_named_as_package(name));
}

/* The start of any other file is enough to tell its type, and to read a script's first line. */
static struct extent room_for(const struct reading *reading, const struct package_member *member,
                              struct span start)
{
    struct scratch *scratch = reading->scratch;
    uint64_t size = member->attributes.size;
    if (has_magic(start, ELFMAG) || has_magic(start, ARMAG))
        return reserve_scratch(scratch, size, true);
    bool is_needed = reading->options->keeps_all || is_wanted_whole(reading, size) ||
                     may_be_inner_part(member->name) ||
                     is_inner_package(reading, member->name, start) ||
                     (size <= LONGEST_LAUNCHER && may_be_launcher(member->name, start)) ||
                     (size <= MOST_METADATA_BYTES &&
                      (may_be_settings(member->name) || may_be_metadata(member->name)));
    return reserve_scratch(scratch, is_needed ? size : start.size, false);
}

static bool copy_rest(struct contents *contents, const struct package_member *member, ssize_t got)
{
    struct reading *reading = contents->reading;
    struct extent kept = member->attributes.kept;
    const char *listed =
        contents->digests ? map_get(&contents->digests->by_name, member->name) : NULL;
    struct digest digest;
    uint64_t done = 0;
    if (listed && !start_digest(&digest, reading, contents->digests->algorithm))
        return false;
    while (got > 0 && (uint64_t)got <= member->attributes.size - done) {
        size_t wanted = done < kept.size ? (size_t)got : 0;
        if (!write_scratch(reading, kept.offset + done, contents->buffer, wanted))
            return false;
        if (listed)
            add_to_digest(&digest, contents->buffer, (size_t)got);
        done += (uint64_t)got;
        if (done >= kept.size && !contents->has_checksums && !listed)
            return true;
        got = contents->read(contents->from, contents->buffer, BLOCK_SIZE);
    }
    if (got || done != member->attributes.size)
        return give_up_for_damage(reading, "a member is not of the size that is given for it");
    return !listed || require_digest(&digest, reading, listed, member->name);
}

/* The layers in a plain tar would double the scratch file, and can be read where they are. */
static bool borrow(struct contents *contents, struct package_member *member, struct extent place)
{
    uint64_t size = member->attributes.size;
    if (size < LEAST_BORROWED || size > place.size || !memcmp(contents->buffer, ELFMAG, SELFMAG) ||
        !(may_be_inner_part(member->name) || is_wanted_whole(contents->reading, size)))
        return false;
    place.size = size;
    member->attributes.kept = place;
    return contents->has_borrowed = true;
}

bool keep_contents(struct contents *contents, struct package_member *member, struct extent place)
{
    struct reading *reading = contents->reading;
    struct attributes *attributes = &member->attributes;
    if (!attributes->size || (!S_ISREG(attributes->mode) && !member->is_hard_link))
        return true;
    ssize_t got = contents->read(contents->from, contents->buffer, CONTAINER_MARK_SIZE);
    if (got < 0)
        return false;
    struct span start = {contents->buffer, (size_t)got};
    if (borrow(contents, member, place))
        return true;
    if (has_magic(start, ELFMAG))
        reading->has_elf_files = true;
    attributes->kept = room_for(reading, member, start);
    return copy_rest(contents, member, got);
}
