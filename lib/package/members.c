/* The members of any container, and of those that are read from start to end: tar, cpio and ar. */
#include <sys/param.h>

#include "package/cursor.h"

/* ---- One archive ---- */

struct pass {
    struct reading *reading;
    enum nesting nesting;
    struct members *members;
    struct stream *stream;
    /* Of the last archive. */
    bool is_tar;
    uint64_t end, end_of_data;
};

static void read_entries(struct pass *pass, struct cursor *cursor)
{
    const struct libarchive *lib = &pass->reading->archive;
    enum container container = pass->stream->container;
    bool may_borrow =
        pass->nesting == OUTERMOST && (container == CONTAINER_TAR || container == CONTAINER_DEB);
    struct package_member *member;
    cursor->contents.digests = pass->stream->has_checksum ? NULL : pass->members->digests;
    while (next_entry(cursor) && (member = add_entry_to(pass->members, cursor))) {
        pass->members->has_pax_headers |=
            lib->format(cursor->archive) == ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE;
        if (!lib->entry_sparse_count(cursor->entry))
            pass->end_of_data = position_of(cursor) + member->attributes.size;
        if (!keep_entry(cursor, member, may_borrow))
            break;
    }
    pass->members->borrows_extent |= cursor->contents.has_borrowed;
}

/* Nothing else shows that a tar was cut between two members, or has lost a header. */
static void require_end_mark(struct pass *pass, const struct cursor *cursor)
{
    unsigned char next[TAR_BLOCK];
    uint64_t mark =
        cursor->start + (uint64_t)pass->reading->archive.read_header_position(cursor->archive);
    uint64_t zero_blocks = (pass->end - mark) / TAR_BLOCK;
    if (!zero_blocks && pass->nesting != AS_LAYER)
        give_up_for_damage(pass->reading, "the blocks of zeros that end a tar are missing");
    if (zero_blocks == 1 &&
        read_from_stream(pass->stream, next, sizeof next, pass->end) == TAR_BLOCK)
        give_up_for_damage(pass->reading, "a block of zeros stands in place of a header");
}

static bool read_archive(struct pass *pass, uint64_t start)
{
    struct reading *reading = pass->reading;
    struct cursor cursor;
    if (!spend(reading, ARCHIVES, 1))
        return false;
    if (open_cursor(&cursor, pass->stream, start))
        read_entries(pass, &cursor);
    else if (pass->stream->decompression && pass->nesting == OUTERMOST &&
             STAILQ_EMPTY(&pass->members->all))
        give_up(reading, ELTOOL_WRONG_KIND,
                "is compressed, and holds no tar archive; unpack it first");
    else
        archive_failed(reading, cursor.archive);
    if (!reading->has_failed) {
        pass->end = position_of(&cursor);
        pass->is_tar = is_tar(&cursor);
        if (pass->is_tar)
            require_end_mark(pass, &cursor);
    }
    close_cursor(&cursor);
    return !reading->has_failed;
}

/* ---- Archives in a row, as in an initramfs ---- */

/* Moves past the padding, and tells what starts there. False at the end of the stream. */
static bool find_more(struct stream *stream, uint64_t *position, enum container *container)
{
    unsigned char bytes[4096];
    ssize_t got, zeros;
    do {
        got = read_from_stream(stream, bytes, sizeof bytes, *position);
        for (zeros = 0; zeros < got && !bytes[zeros]; zeros++)
            (*position)++;
    } while (zeros && got > 0);
    *container = container_of((struct span){bytes, got > 0 ? (size_t)got : 0});
    return got > 0;
}

/* A signature may follow a compressed tar, and the kernel's settings an initramfs. */
static bool may_have_trailer(const struct pass *pass, bool is_first)
{
    char end[sizeof "#BOOTCONFIG\n" + 4] = "";
    struct extent whole = pass->members->archive;
    if (pass->stream->has_checksum || pass->is_tar)
        return pass->stream->has_checksum || !is_first;
    extent_read(whole, end, sizeof end, whole.size - MIN(whole.size, sizeof end));
    return memmem(end, sizeof end, "#BOOTCONFIG", strlen("#BOOTCONFIG"));
}

/* An installer stops at the first end of an archive in a package. Gives where other bytes go on. */
static struct extent read_archives(struct pass *pass, bool is_first)
{
    struct stream *stream = pass->stream;
    enum container next;
    pass->end = 0;
    if (is_first && !read_archive(pass, 0))
        return (struct extent){0};
    while (pass->nesting != AS_LAYER && stream->container != CONTAINER_DEB &&
           find_more(stream, &pass->end, &next)) {
        bool is_read_on = next != CONTAINER_NONE && pass->nesting == OUTERMOST;
        if (is_read_on && is_compressed(next) && !stream->decompression)
            return extent_from(stream->extent, pass->end);
        if (!is_read_on && !may_have_trailer(pass, is_first))
            give_up_for_damage(pass->reading, "zeros or other bytes stand in place of a header");
        if (is_read_on && next != CONTAINER_TAR && next != CONTAINER_CPIO)
            give_up(pass->reading, ELTOOL_UNSUPPORTED,
                    "goes on with an archive of another kind; check the parts one by one");
        if (!is_read_on || !read_archive(pass, pass->end))
            break;
    }
    return (struct extent){0};
}

static void read_streams(struct pass *pass, struct extent extent)
{
    for (bool is_first = true; (is_first || extent.size) && !pass->reading->has_failed;
         is_first = false) {
        struct extent rest = {0};
        pass->end_of_data = 0;
        if (!is_first && !spend(pass->reading, ARCHIVES, 1))
            return;
        if (open_stream(pass->stream, pass->reading, extent, pass->nesting == AS_LAYER))
            rest = read_archives(pass, is_first);
        close_stream(pass->stream);
        if (pass->is_tar && pass->end_of_data > pass->stream->size)
            give_up_for_damage(pass->reading, "its last member is not whole");
        pass->members->has_rest = pass->stream->rest.size;
        extent = rest.size || pass->nesting != OUTERMOST ? rest : pass->stream->rest;
    }
}

void read_members_from(struct stream *stream, struct members *members)
{
    STAILQ_INIT(&members->all);
    read_archive(&(struct pass){stream->reading, IN_PACKAGE, members, .stream = stream}, 0);
}

bool read_members(struct reading *reading, struct extent extent, enum nesting nesting,
                  struct members *members)
{
    STAILQ_INIT(&members->all);
    members->archive = extent;
    switch (members->container = container_of_extent(extent)) {
    case CONTAINER_ZIP:
        read_zip(reading, extent, members);
        break;
    case CONTAINER_SQUASHFS:
        read_squashfs(reading, extent, members);
        break;
    case CONTAINER_APPIMAGE:
        read_squashfs(reading, payload_of_appimage(extent), members);
        break;
    case CONTAINER_UNREAD:
        return give_up(reading, ELTOOL_UNSUPPORTED, "%s %s, which eltool does not read; unpack it",
                       nesting == OUTERMOST ? "is" : "has a part that is",
                       name_of_container(extent));
    case CONTAINER_RPM:
        return nesting == OUTERMOST ||
               give_up_for_damage(reading, "an rpm stands in place of an archive");
    default:
        read_streams(&(struct pass){reading, nesting, members,
                                    .stream = &(struct stream){.reading = reading}},
                     extent);
    }
    return !reading->has_failed && (!members->arena.exhausted || give_up_for_memory(reading));
}
