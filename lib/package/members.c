#include "package/members.h"

#include <locale.h>

#include "package/decompression.h"

#define NO_DIRECTORY "the directory at its end is missing"

enum {
    TAR_BLOCK = 512,
    ZIP_HEADER = 30, /* which ends with the lengths of the name and of the extra field */
    LARGE_MEMBER = 512 * 1024
};

struct large_member {
    size_t index;
    struct package_member *member;
};

struct pass {
    struct reading *reading;
    struct extent extent;
    enum nesting nesting;
    struct members *members;
    /* The large members of a zip, which are read side by side. */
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
    uint64_t end_of_data; /* of the last entry, in a tar */
    locale_t locale, earlier_locale;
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

/*
 * libarchive converts names for the thread's locale. A tar's names keep their bytes in "C",
 * but a zip's names are dropped unless the locale has UTF-8.
 */
static void choose_locale(struct cursor *cursor, enum container container)
{
    cursor->locale = newlocale(LC_CTYPE_MASK, container == CONTAINER_ZIP ? "C.UTF-8" : "C", NULL);
    cursor->earlier_locale = uselocale(cursor->locale);
}

static bool failed_to_open(struct reading *reading, enum container container,
                           struct archive *archive)
{
    if (container == CONTAINER_ZIP)
        return give_up_for_damage(reading, NO_DIRECTORY);
    if (container == CONTAINER_GZIP || container == CONTAINER_COMPRESSED)
        return give_up(reading, ELTOOL_WRONG_KIND,
                       "is compressed, and holds no tar archive; unpack it first");
    return archive_failed(reading, archive);
}

static bool open_cursor(struct cursor *cursor, const struct pass *pass)
{
    struct reading *reading = pass->reading;
    enum container container = pass->members->container;
    choose_locale(cursor, container);
    struct source *source = new_source(reading, &cursor->arena, pass->extent);
    struct archive *archive = new_archive(reading);
    cursor->contents = (struct contents){reading, archive, container, pass->extent,
                                         .buffer = arena_alloc(&cursor->arena, BLOCK_SIZE, 1)};
    if (!source || !archive || !cursor->contents.buffer)
        return give_up_for_memory(reading);
    support_container(&reading->archive, archive, container);
    if (container < CONTAINER_RPM)
        return open_on_source(archive, source) || failed_to_open(reading, container, archive);
    cursor->decompression =
        start_decompression(source, container, pass->nesting == AS_LAYER, &cursor->arena);
    return cursor->decompression && (open_on_decompression(archive, cursor->decompression) ||
                                     failed_to_open(reading, container, archive));
}

/* Gives the size of the archive without its compression. */
static uint64_t close_cursor(struct cursor *cursor, const struct reading *reading)
{
    uint64_t size = cursor->contents.extent.size;
    reading->archive.read_free(cursor->contents.archive);
    if (cursor->decompression)
        size = finish_decompression(cursor->decompression);
    uselocale(cursor->earlier_locale);
    if (cursor->locale)
        freelocale(cursor->locale);
    arena_release(&cursor->arena);
    return size;
}

/* libarchive reports a name that cannot be converted as damage, but keeps the name's bytes. */
static bool is_about_encoding(const char *message)
{
    return message && strstr(message, "be converted");
}

static int read_header(struct cursor *cursor)
{
    const struct libarchive *lib = &cursor->contents.reading->archive;
    struct archive *archive = cursor->contents.archive;
    if (!cursor->decompression)
        return lib->read_next_header(archive, &cursor->entry);
    if (cursor->entries && lib->read_data_skip(archive) != ARCHIVE_OK)
        return ARCHIVE_FATAL;
    expect_header(cursor->decompression, true);
    int result = lib->read_next_header(archive, &cursor->entry);
    expect_header(cursor->decompression, false);
    if (result == ARCHIVE_OK && !lib->entry_sparse_count(cursor->entry))
        cursor->end_of_data =
            (uint64_t)lib->filter_bytes(archive, 0) + (uint64_t)lib->entry_size(cursor->entry);
    return result;
}

/* False at the end, or if the reading has been given up. */
static bool next_entry(struct cursor *cursor)
{
    struct reading *reading = cursor->contents.reading;
    struct archive *archive = cursor->contents.archive;
    int result = read_header(cursor);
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

/* If a zip is cut, libarchive takes the directory of any inner zip that is stored near the end. */
static bool starts_with_this_entry(const struct cursor *cursor)
{
    const struct contents *contents = &cursor->contents;
    const struct libarchive *lib = &contents->reading->archive;
    unsigned char header[ZIP_HEADER] = {0};
    extent_read(contents->extent, header, sizeof header, 0);
    int64_t name_and_extra = header[26] + header[28] + 256 * (header[27] + header[29]);
    int64_t link = lib->entry_symlink(cursor->entry) ? PATH_MAX : 0;
    return lib->filter_bytes(contents->archive, 0) <= ZIP_HEADER + name_and_extra + link ||
           give_up_for_damage(contents->reading, NO_DIRECTORY);
}

static void read_entries(struct pass *pass, struct cursor *cursor)
{
    struct members *members = pass->members;
    struct package_member *member;
    while (next_entry(cursor) && (member = add_member(pass, cursor->entry))) {
        if (members->container == CONTAINER_ZIP && cursor->entries == 1 &&
            !starts_with_this_entry(cursor))
            return;
        if (members->container == CONTAINER_ZIP && member->attributes.size >= LARGE_MEMBER)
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

/* Where libarchive has taken a tar to end, and after how many blocks of zeros. */
struct tar_end {
    bool is_tar;
    uint64_t position, zero_blocks;
};

static struct tar_end end_of_tar(const struct reading *reading, struct archive *archive)
{
    const struct libarchive *lib = &reading->archive;
    if (reading->has_failed ||
        (lib->format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR)
        return (struct tar_end){0};
    int64_t position = lib->filter_bytes(archive, 0);
    return (struct tar_end){true, (uint64_t)position,
                            (uint64_t)(position - lib->read_header_position(archive)) / TAR_BLOCK};
}

/* Nothing else shows that a tar was cut between two members, or has lost a header. */
static void require_end_mark(const struct pass *pass, struct tar_end end, uint64_t size)
{
    if (end.is_tar && !end.zero_blocks && pass->nesting != AS_LAYER)
        give_up_for_damage(pass->reading, "the blocks of zeros that end a tar are missing");
    if (end.zero_blocks == 1 && size >= end.position + TAR_BLOCK)
        give_up_for_damage(pass->reading, "a block of zeros stands in place of a header");
}

bool read_members(struct reading *reading, struct extent extent, enum nesting nesting,
                  struct members *members)
{
    struct pass pass = {reading, extent, nesting, .members = members};
    struct cursor cursor = {0};
    STAILQ_INIT(&members->all);
    members->archive = extent;
    members->container = container_of_extent(extent);
    bool is_open = open_cursor(&cursor, &pass);
    cursor.contents.may_borrow = nesting == OUTERMOST && (members->container == CONTAINER_TAR ||
                                                          members->container == CONTAINER_DEB);
    if (is_open)
        read_entries(&pass, &cursor);
    struct tar_end end = end_of_tar(reading, cursor.contents.archive);
    uint64_t size = close_cursor(&cursor, reading);
    require_end_mark(&pass, end, size);
    if (end.is_tar && cursor.end_of_data > size)
        give_up_for_damage(reading, "its last member is not whole");
    if (pass.large.count && !reading->has_failed)
        side_by_side(pass.large.count, read_large_members, &pass);
    return !reading->has_failed;
}
