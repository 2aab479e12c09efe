/* The members of a zip. Each is compressed by itself, so the large are read side by side. */
#include <stdlib.h>
#include <sys/param.h>

#include "package/cursor.h"

#define NO_DIRECTORY "the directory at its end is missing"

enum {
    ZIP_HEADER = 30, /* which ends with the lengths of the name and of the extra field */
    END_RECORD = 22, /* which ends with the length of the comment */
    LARGE_MEMBER = 512 * 1024
};

struct large_member {
    size_t index;
    struct package_member *member;
};

struct zip {
    struct reading *reading;
    struct extent extent;
    struct members *members;
    LIST(struct large_member) large;
    atomic_size_t next_large;
};

static unsigned length_at(const unsigned char *bytes)
{
    return load16(bytes, __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__);
}

/* libarchive looks for the directory in the last 16 KiB only, and a comment may have 64. */
static struct extent without_comment(struct extent extent)
{
    size_t size = MIN(extent.size, END_RECORD + UINT16_MAX);
    unsigned char *tail = malloc(size);
    bool is_read = tail && extent_read(extent, tail, size, extent.size - size) == (ssize_t)size;
    for (size_t comment = 0; is_read && comment + END_RECORD <= size; comment++) {
        const unsigned char *record = tail + size - comment - END_RECORD;
        if (!memcmp(record, "PK\5\6", 4) && length_at(record + END_RECORD - 2) == comment) {
            extent.size -= comment;
            break;
        }
    }
    free(tail);
    return extent;
}

/* If a zip is cut, libarchive takes the directory of any inner zip that is stored near the end. */
static bool starts_with_this_entry(const struct zip *zip, const struct cursor *cursor)
{
    unsigned char start[CONTAINER_MARK_SIZE + ZIP_HEADER] = {0};
    extent_read(zip->extent, start, sizeof start, 0);
    size_t line = length_of_first_line((struct span){start, CONTAINER_MARK_SIZE});
    const unsigned char *header = start + line;
    uint64_t name_and_extra =
        length_at(header + ZIP_HEADER - 4) + length_at(header + ZIP_HEADER - 2);
    uint64_t link = zip->reading->archive.entry_symlink(cursor->entry) ? PATH_MAX : 0;
    return position_of(cursor) <= line + ZIP_HEADER + name_and_extra + link ||
           give_up_for_damage(zip->reading, NO_DIRECTORY);
}

static void list_and_keep_small(struct zip *zip, struct cursor *cursor)
{
    struct package_member *member;
    while (next_entry(cursor) && (member = add_entry_to(zip->members, cursor))) {
        if (cursor->entries == 1 && !starts_with_this_entry(zip, cursor))
            return;
        if (member->attributes.size >= LARGE_MEMBER)
            list_add(&zip->members->arena, &zip->large,
                     (struct large_member){cursor->entries, member});
        else if (!keep_entry(cursor, member, false))
            return;
    }
}

static void keep_large(struct zip *zip, struct cursor *cursor)
{
    bool is_open = true;
    for (size_t next; is_open && (next = zip->next_large++) < zip->large.count;) {
        const struct large_member *large = &zip->large.items[next];
        while (is_open && cursor->entries < large->index)
            is_open = next_entry(cursor) || give_up_for_damage(zip->reading, "it has changed");
        is_open = is_open && keep_entry(cursor, large->member, false);
    }
}

static void go_through(struct zip *zip, void (*work)(struct zip *, struct cursor *))
{
    struct stream stream;
    struct cursor cursor;
    if (open_stream(&stream, zip->reading, zip->extent, false)) {
        if (open_cursor(&cursor, &stream, 0) || give_up_for_damage(zip->reading, NO_DIRECTORY))
            work(zip, &cursor);
        close_cursor(&cursor);
    }
    close_stream(&stream);
}

static void *read_large_members(void *zip)
{
    go_through(zip, keep_large);
    return NULL;
}

void read_zip(struct reading *reading, struct extent extent, struct members *members)
{
    struct zip zip = {reading, without_comment(extent), .members = members};
    go_through(&zip, list_and_keep_small);
    if (zip.large.count && !reading->has_failed)
        side_by_side(zip.large.count, read_large_members, &zip);
}
