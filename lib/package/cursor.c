#include "package/cursor.h"

#include <stdlib.h>
#include <sys/param.h>

#define CPIO_WITH_SUMS "070702"

enum {
    PLACE_OF_SUM = 102, /* in a cpio's header */
    SUM_DIGITS = 8
};

static void support_container(const struct libarchive *lib, struct archive *archive,
                              enum container container)
{
    if (container == CONTAINER_ZIP) {
        /* Only the directory at the end has modes and links, and shows that the zip is whole. */
        lib->read_support_format_zip_seekable(archive);
    } else if (container == CONTAINER_DEB) {
        lib->read_support_format_ar(archive);
    } else {
        lib->read_support_format_tar(archive);
        lib->read_support_format_cpio(archive);
    }
}

bool is_tar(const struct cursor *cursor)
{
    int format = cursor->stream->reading->archive.format(cursor->archive);
    return (format & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

static ssize_t read_entry(void *data, unsigned char *bytes, size_t size)
{
    struct cursor *cursor = data;
    struct reading *reading = cursor->stream->reading;
    bool may_be_sparse = is_tar(cursor);
    size = may_be_sparse ? MIN(size, cursor->left) : size;
    ssize_t got = reading->archive.read_data(cursor->archive, bytes, size);
    if (got < 0 || reading->has_failed) {
        archive_failed(reading, cursor->archive);
        return -1;
    }
    /* libarchive leaves out a hole at the end of a sparse member. */
    if (may_be_sparse) {
        memset(bytes + got, 0, size - (size_t)got);
        got = (ssize_t)size;
    }
    for (ssize_t i = 0; cursor->has_sums && i < got; i++)
        cursor->sum += bytes[i];
    cursor->left -= MIN((uint64_t)got, cursor->left);
    return got;
}

/*
 * libarchive converts names for the thread's locale. A tar's names keep their bytes in "C",
 * but a zip's names are dropped unless the locale has UTF-8.
 */
bool open_cursor(struct cursor *cursor, struct stream *stream, uint64_t start)
{
    struct reading *reading = stream->reading;
    bool is_zip = stream->container == CONTAINER_ZIP;
    char magic[sizeof CPIO_WITH_SUMS] = "";
    if (!stream->decompression)
        read_from_stream(stream, magic, sizeof magic - 1, start);
    *cursor = (struct cursor){stream, start, new_archive(reading),
                              .has_sums = same_text(magic, CPIO_WITH_SUMS),
                              .locale = newlocale(LC_CTYPE_MASK, is_zip ? "C.UTF-8" : "C", NULL)};
    cursor->earlier_locale = uselocale(cursor->locale);
    cursor->contents = (struct contents){reading, read_entry, cursor, malloc(BLOCK_SIZE),
                                         .has_checksums = is_zip || cursor->has_sums};
    if (!cursor->archive || !cursor->contents.buffer)
        return give_up_for_memory(reading);
    support_container(&reading->archive, cursor->archive, stream->container);
    return open_on_stream(cursor->archive, stream, start);
}

void close_cursor(struct cursor *cursor)
{
    cursor->stream->reading->archive.read_free(cursor->archive);
    free(cursor->contents.buffer);
    uselocale(cursor->earlier_locale);
    if (cursor->locale)
        freelocale(cursor->locale);
}

uint64_t position_of(const struct cursor *cursor)
{
    return cursor->start +
           (uint64_t)cursor->stream->reading->archive.filter_bytes(cursor->archive, 0);
}

static int read_header(struct cursor *cursor)
{
    const struct libarchive *lib = &cursor->stream->reading->archive;
    if (cursor->stream->decompression && cursor->entries &&
        lib->read_data_skip(cursor->archive) != ARCHIVE_OK)
        return ARCHIVE_FATAL;
    expect_header(cursor->stream, true);
    int result = lib->read_next_header(cursor->archive, &cursor->entry);
    expect_header(cursor->stream, false);
    return result;
}

/* libarchive reports a name that cannot be converted as damage, but keeps the name's bytes. */
static bool is_about_encoding(const char *message)
{
    return message && strstr(message, "be converted");
}

bool next_entry(struct cursor *cursor)
{
    struct reading *reading = cursor->stream->reading;
    const struct libarchive *lib = &reading->archive;
    int result = read_header(cursor);
    cursor->entries++;
    if (result == ARCHIVE_EOF || reading->has_failed)
        return false;
    bool is_sound = result == ARCHIVE_OK || (result == ARCHIVE_WARN &&
                                             is_about_encoding(lib->error_string(cursor->archive)));
    if (!is_sound || !lib->entry_pathname(cursor->entry))
        return archive_failed(reading, cursor->archive);
    return !lib->entry_is_encrypted(cursor->entry) ||
           give_up(reading, ELTOOL_UNSUPPORTED, "needs a password; unpack it first");
}

static bool has_capabilities(const struct libarchive *lib, struct archive_entry *entry)
{
    const char *name;
    const void *value;
    size_t size;
    lib->entry_xattr_reset(entry);
    while (lib->entry_xattr_next(entry, &name, &value, &size) == ARCHIVE_OK)
        if (same_text(name, CAPABILITY_ATTRIBUTE) && size)
            return true;
    return false;
}

/* The mode of a member of an ar need not have a type. */
struct package_member *add_entry_to(struct members *members, const struct cursor *cursor)
{
    const struct libarchive *lib = &cursor->stream->reading->archive;
    struct archive_entry *entry = cursor->entry;
    const char *twin = lib->entry_hardlink(entry);
    mode_t mode = lib->entry_mode(entry);
    return add_to_members(
        cursor->stream->reading, members,
        (struct package_member){
            .name = lib->entry_pathname(entry),
            .link = twin ? twin : lib->entry_symlink(entry),
            .is_hard_link = twin,
            .attributes = {mode & S_IFMT ? mode : mode | S_IFREG, (uid_t)lib->entry_uid(entry),
                           (gid_t)lib->entry_gid(entry), has_capabilities(lib, entry),
                           .size = (uint64_t)lib->entry_size(entry)}});
}

/* libarchive does not test these sums. */
static bool has_right_sum(const struct cursor *cursor, const struct package_member *member)
{
    struct reading *reading = cursor->stream->reading;
    char digits[SUM_DIGITS + 1] = "";
    if (!cursor->has_sums || !S_ISREG(member->attributes.mode) || !member->attributes.size)
        return true;
    uint64_t header =
        cursor->start + (uint64_t)reading->archive.read_header_position(cursor->archive);
    read_from_stream(cursor->stream, digits, SUM_DIGITS, header + PLACE_OF_SUM);
    return strtoul(digits, NULL, 16) == cursor->sum ||
           give_up_for_damage(reading, "the checksum of a member is wrong");
}

bool keep_entry(struct cursor *cursor, struct package_member *member, bool may_borrow)
{
    const struct libarchive *lib = &cursor->stream->reading->archive;
    struct extent place = extent_from(cursor->stream->extent, position_of(cursor));
    cursor->left = member->attributes.size;
    cursor->sum = 0;
    may_borrow = may_borrow && !lib->entry_sparse_count(cursor->entry);
    return keep_contents(&cursor->contents, member, may_borrow ? place : (struct extent){0}) &&
           has_right_sum(cursor, member);
}
