/* How much of a member is needed, and copying that part into the scratch file. */
#include <ar.h>
#include <elf.h>

#include "package/members.h"
#include "package/scratch.h"
#include <fnmatch.h>

enum {
    LEAST_BORROWED = 1 << 20 /* since borrowing can cost a descriptor */
};

static bool matches_one(const char *const *globs, const char *name)
{
    while (*globs && !matches_glob(*globs, name))
        globs++;
    return *globs;
}

/* A layer or a manifest of an image, or the archive in a deb or a conda package. */
static bool may_be_inner_part(const char *name)
{
    static const char *const at_the_top[] = {"*.tar", "*.tar.*", "*.json", "sha256:*", NULL};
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
                                        ".PKGINFO",
                                        "info/index.json",

                                        "*.dist-info/METADATA",
                                        "*var/lib/dpkg/status*",
                                        "*var/lib/dpkg/info/*.list",
                                        "*var/lib/dpkg/info/*.symbols",
                                        "*var/lib/dpkg/info/*.shlibs",
                                        "*lib/apk/db/installed",
                                        "conda-meta/*.json",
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
    bool is_needed = reading->options->keeps_all || may_be_inner_part(member->name) ||
                     is_inner_package(reading, member->name, start) ||
                     (size <= MOST_METADATA_BYTES &&
                      (may_be_settings(member->name) || may_be_metadata(member->name)));
    return reserve_scratch(scratch, is_needed ? size : start.size, false);
}

/* Gives a short count only at the member's end, and -1 if the reading has been given up. */
static ssize_t read_some(struct contents *contents, size_t wanted)
{
    struct reading *reading = contents->reading;
    ssize_t got = reading->archive.read_data(contents->archive, contents->buffer, wanted);
    if (got < 0)
        archive_failed(reading, contents->archive);
    return reading->has_failed ? -1 : got;
}

/* A zip has a checksum for each member, so even the bytes that are not kept are read. */
static bool copy_rest(struct contents *contents, const struct attributes *attributes, ssize_t got)
{
    struct extent kept = attributes->kept;
    uint64_t done = 0;
    while (got > 0 && (uint64_t)got <= attributes->size - done) {
        size_t wanted = done < kept.size ? (size_t)got : 0;
        if (!write_scratch(contents->reading, kept.offset + done, contents->buffer, wanted))
            return false;
        done += (uint64_t)got;
        if (done >= kept.size && contents->container != CONTAINER_ZIP)
            return true;
        got = read_some(contents, BLOCK_SIZE);
    }
    return (!got && done == attributes->size) ||
           give_up_for_damage(contents->reading,
                              "a member is not of the size that is given for it");
}

/* The layers in a plain tar would double the scratch file, and can be read where they are. */
static bool borrow(struct contents *contents, struct archive_entry *entry,
                   struct package_member *member, uint64_t position)
{
    if (member->attributes.size < LEAST_BORROWED || !may_be_inner_part(member->name) ||
        !memcmp(contents->buffer, ELFMAG, SELFMAG) ||
        contents->reading->archive.entry_sparse_count(entry) ||
        !fits(position, member->attributes.size, contents->extent.size))
        return false;
    member->attributes.kept =
        (struct extent){contents->extent.descriptor, true, contents->extent.offset + position,
                        member->attributes.size};
    return contents->has_borrowed = true;
}

bool keep_contents(struct contents *contents, struct archive_entry *entry,
                   struct package_member *member)
{
    struct reading *reading = contents->reading;
    struct attributes *attributes = &member->attributes;
    if (!attributes->size || (!S_ISREG(attributes->mode) && !member->is_hard_link))
        return true;
    uint64_t position = (uint64_t)reading->archive.filter_bytes(contents->archive, 0);
    ssize_t got = read_some(contents, CONTAINER_MARK_SIZE);
    if (got < 0)
        return false;
    if (contents->may_borrow && borrow(contents, entry, member, position))
        return true;
    if (has_magic((struct span){contents->buffer, (size_t)got}, ELFMAG))
        reading->has_elf_files = true;
    attributes->kept = room_for(reading, member, (struct span){contents->buffer, (size_t)got});
    return copy_rest(contents, attributes, got);
}
