#include "package/members.h"

#include <locale.h>

#include "package/contents.h"
#include "package/decompression.h"

enum {
    TAR_BLOCK = 512,
    LARGE_MEMBER = 512 * 1024
};

struct large_member {
    size_t index;
    struct package_member *member;
};

struct pass {
    struct reading *reading;
    struct extent extent;
    struct members *members;
    /* Those of a zip, which are read side by side. */
    LIST(struct large_member) large;
    atomic_size_t next_large;
};

/* What one thread needs to go through the archive. */
struct cursor {
    struct arena arena;
    struct contents contents;
    struct decompression *decompression;
    struct archive_entry *entry;
    size_t entries;
    locale_t locale, earlier_locale;
};

static void support_format(const struct libarchive *lib, struct archive *archive,
                           enum format format)
{
    if (format == FORMAT_ZIP) {
        /* Only the directory at its end has the modes and links, and shows that it is whole. */
        lib->read_support_format_zip_seekable(archive);
    } else if (format == FORMAT_DEB) {
        lib->read_support_format_ar(archive);
    } else {
        lib->read_support_format_tar(archive);
        lib->read_support_format_cpio(archive);
    }
}

/*
 * libarchive converts names for the thread's locale. It leaves the bytes of a tar's alone in "C",
 * but drops a zip's unless the locale has UTF-8.
 */
static void choose_locale(struct cursor *cursor, enum format format)
{
    cursor->locale = newlocale(LC_CTYPE_MASK, format == FORMAT_ZIP ? "C.UTF-8" : "C", NULL);
    cursor->earlier_locale = uselocale(cursor->locale);
}

static bool failed_to_open(struct reading *reading, enum format format, struct archive *archive)
{
    if (format == FORMAT_ZIP)
        return give_up_for_damage(reading, "the directory at its end is missing");
    if (format == FORMAT_GZIP || format == FORMAT_COMPRESSED)
        return give_up(reading, ELTOOL_WRONG_KIND,
                       "is compressed, and holds no tar archive; unpack it first");
    return archive_failed(reading, archive);
}

static bool open_cursor(struct cursor *cursor, const struct pass *pass)
{
    struct reading *reading = pass->reading;
    enum format format = pass->members->format;
    choose_locale(cursor, format);
    struct source *source = new_source(reading, &cursor->arena, pass->extent);
    struct archive *archive = new_archive(reading);
    cursor->contents = (struct contents){reading, archive, format, pass->extent,
                                         .buffer = arena_alloc(&cursor->arena, BLOCK_SIZE, 1)};
    if (!source || !archive || !cursor->contents.buffer)
        return give_up_for_memory(reading);
    support_format(&reading->archive, archive, format);
    if (format < FORMAT_RPM)
        return open_on_source(archive, source) || failed_to_open(reading, format, archive);
    cursor->decompression = start_decompression(source, format, &cursor->arena);
    return cursor->decompression && (open_on_decompression(archive, cursor->decompression) ||
                                     failed_to_open(reading, format, archive));
}

static void close_cursor(struct cursor *cursor, const struct reading *reading)
{
    reading->archive.read_free(cursor->contents.archive);
    if (cursor->decompression)
        finish_decompression(cursor->decompression);
    uselocale(cursor->earlier_locale);
    if (cursor->locale)
        freelocale(cursor->locale);
    arena_release(&cursor->arena);
}

/* libarchive gives this the same status and number as damage. The name then has its own bytes. */
static bool is_about_encoding(const char *message)
{
    return message && strstr(message, "be converted");
}

/* False at the end, or if the reading has been given up. */
static bool next_entry(struct cursor *cursor)
{
    struct reading *reading = cursor->contents.reading;
    struct archive *archive = cursor->contents.archive;
    int result = reading->archive.read_next_header(archive, &cursor->entry);
    cursor->entries++;
    if (result == ARCHIVE_EOF || reading->has_failed)
        return false;
    bool is_sound =
        result == ARCHIVE_OK ||
        (result == ARCHIVE_WARN && is_about_encoding(reading->archive.error_string(archive)));
    if (is_sound && reading->archive.entry_pathname(cursor->entry))
        return true;
    return archive_failed(reading, archive);
}

static const char *plain_name(struct arena *arena, const char *name)
{
    while (*name == '/' || starts_with(name, "./"))
        name++;
    size_t length = strlen(name);
    while (length && name[length - 1] == '/')
        length--;
    return arena_copy(arena, name, length);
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

static struct package_member *add_member(struct pass *pass, struct archive_entry *entry)
{
    struct reading *reading = pass->reading;
    const struct libarchive *lib = &reading->archive;
    struct arena *arena = &pass->members->arena;
    const char *name = lib->entry_pathname(entry), *twin = lib->entry_hardlink(entry);
    const char *link = twin ? twin : lib->entry_symlink(entry);
    uint64_t size = (uint64_t)lib->entry_size(entry);
    if (!spend(reading, MEMBERS, 1) || !spend(reading, UNPACKED_BYTES, size) ||
        !spend(reading, NAME_BYTES, strlen(name) + (link ? strlen(link) : 0)))
        return NULL;
    struct package_member *member = arena_new(arena, struct package_member, 1);
    if (!member)
        return NULL;
    *member = (struct package_member){
        .name = plain_name(arena, name),
        .link = arena_text(arena, link),
        .is_hard_link = twin,
        .attributes = {lib->entry_mode(entry), (uid_t)lib->entry_uid(entry),
                       (gid_t)lib->entry_gid(entry), has_capabilities(lib, entry), size,
                       .kept.is_borrowed = true}};
    STAILQ_INSERT_TAIL(&pass->members->all, member, order);
    return member;
}

static void read_entries(struct pass *pass, struct cursor *cursor)
{
    struct members *members = pass->members;
    struct package_member *member;
    while (next_entry(cursor) && (member = add_member(pass, cursor->entry))) {
        if (members->format == FORMAT_ZIP && member->attributes.size >= LARGE_MEMBER)
            list_add(&members->arena, &pass->large, (struct large_member){cursor->entries, member});
        else if (!keep_contents(&cursor->contents, cursor->entry, member))
            return;
    }
    members->borrows_extent = cursor->contents.has_borrowed;
    if (members->arena.exhausted)
        give_up_for_memory(pass->reading);
}

static void *read_large_members(void *data)
{
    struct pass *pass = data;
    struct cursor cursor = {0};
    bool is_open = open_cursor(&cursor, pass);
    for (size_t next; is_open && (next = pass->next_large++) < pass->large.count;) {
        const struct large_member *large = &pass->large.items[next];
        while (is_open && cursor.entries < large->index)
            is_open = next_entry(&cursor) || give_up_for_damage(pass->reading, "it has changed");
        is_open = is_open && keep_contents(&cursor.contents, cursor.entry, large->member);
    }
    close_cursor(&cursor, pass->reading);
    return NULL;
}

/* Nothing else shows that a plain tar was cut between two members. */
static void require_end_mark(struct reading *reading, struct archive *archive)
{
    const struct libarchive *lib = &reading->archive;
    if (lib->filter_bytes(archive, 0) - lib->read_header_position(archive) < TAR_BLOCK)
        give_up_for_damage(reading, "the blocks of zeros that end a tar are missing");
}

bool read_members(struct reading *reading, struct extent extent, bool is_inner,
                  struct members *members)
{
    struct pass pass = {reading, extent, .members = members};
    struct cursor cursor = {0};
    STAILQ_INIT(&members->all);
    members->format = format_of_extent(extent);
    bool is_open = open_cursor(&cursor, &pass);
    cursor.contents.may_borrow =
        !is_inner && (members->format == FORMAT_TAR || members->format == FORMAT_DEB);
    if (is_open)
        read_entries(&pass, &cursor);
    if (!reading->has_failed && !is_inner && members->format == FORMAT_TAR)
        require_end_mark(reading, cursor.contents.archive);
    close_cursor(&cursor, reading);
    if (pass.large.count && !reading->has_failed)
        side_by_side(pass.large.count, read_large_members, &pass);
    return !reading->has_failed;
}
