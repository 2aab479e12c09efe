/* One pass over an archive, which lists the members and keeps the contents that are needed. */
#ifndef PACKAGE_MEMBERS_H
#define PACKAGE_MEMBERS_H

#include <sys/queue.h>

#include "package/source.h"

/* What all hard links to a file share. */
struct attributes {
    mode_t mode;
    uid_t owner;
    gid_t group;
    bool has_capabilities;
    uint64_t size;
    struct extent kept;
};

struct package_member {
    STAILQ_ENTRY(package_member) order;
    const char *name; /* without a slash or "./" at either end */
    const char *link; /* the text of a symbolic link, or the target of a hard link */
    bool is_hard_link;
    struct attributes attributes;
};

struct members {
    struct arena arena;
    STAILQ_HEAD(, package_member) all;
    struct extent archive;
    enum container container;
    bool borrows_extent; /* some members are read from the archive itself */
};

/* Where an archive lies. */
enum nesting {
    OUTERMOST,
    IN_PACKAGE,
    AS_LAYER /* whose size is given, and whose tar some tools do not end properly */
};

/* The members start zeroed, and the caller releases their arena. */
bool read_members(struct reading *reading, struct extent extent, enum nesting nesting,
                  struct members *members);

/* What contents.c needs to copy the useful part of each member into the scratch file. */
struct contents {
    struct reading *reading;
    struct archive *archive;
    enum container container;
    struct extent extent;  /* of the archive */
    unsigned char *buffer; /* of BLOCK_SIZE bytes */
    bool may_borrow, has_borrowed;
};

/* For the entry whose header has just been read. */
bool keep_contents(struct contents *contents, struct archive_entry *entry,
                   struct package_member *member);

#endif
