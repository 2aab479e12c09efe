/* Going through the entries of a tar, cpio, ar or zip with libarchive. */
#ifndef PACKAGE_CURSOR_H
#define PACKAGE_CURSOR_H

#include <locale.h>

#include "package/members.h"
#include "package/stream.h"

struct cursor {
    struct stream *stream;
    uint64_t start; /* of the archive in the stream */
    struct archive *archive;
    struct archive_entry *entry;
    size_t entries;
    struct contents contents;
    uint64_t left; /* of the entry's bytes */
    uint32_t sum;  /* of the bytes that have been read, if `has_sums` */
    bool has_sums; /* the archive is a cpio with a sum for each member */
    locale_t locale, earlier_locale;
};

/* On failure libarchive may have the reason. The cursor has to be closed in either case. */
bool open_cursor(struct cursor *cursor, struct stream *stream, uint64_t start);
void close_cursor(struct cursor *cursor);
bool is_tar(const struct cursor *cursor);
/* How far the stream has been read. */
uint64_t position_of(const struct cursor *cursor);

/* False at the end, or if the reading has been given up. */
bool next_entry(struct cursor *cursor);
/* These two are for the entry whose header has just been read. NULL or false on failure. */
struct package_member *add_entry_to(struct members *members, const struct cursor *cursor);
bool keep_entry(struct cursor *cursor, struct package_member *member, bool may_borrow);

#endif
