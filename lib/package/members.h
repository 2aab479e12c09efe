/* One pass over an archive, which lists the members and keeps the contents that are needed. */
#ifndef PACKAGE_MEMBERS_H
#define PACKAGE_MEMBERS_H

#include <sys/queue.h>

#include "package/digest.h"
#include "package/source.h"

/* How a member is shown in the list of its folder. */
enum listing {
    AS_IT_IS,
    AS_FOLDER, /* a link to where the files of that name are installed */
    NOT_LISTED
};

/* What all hard links to a file share. */
struct attributes {
    mode_t mode;
    uid_t owner;
    gid_t group;
    bool has_capabilities;
    enum listing listing : 8;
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
    const struct file_digests *digests; /* that the caller knows of; may be NULL */
    bool has_pax_headers;
    bool has_rest;       /* bytes follow the compressed stream */
    bool borrows_extent; /* some members are read from the archive itself */
};

/* Where an archive lies. */
enum nesting {
    OUTERMOST,
    IN_PACKAGE,
    AS_LAYER /* whose size is given, and whose tar some tools do not end properly */
};

struct stream;

/* The members start zeroed, and the caller releases their arena. Those of an rpm are left out. */
bool read_members(struct reading *reading, struct extent extent, enum nesting nesting,
                  struct members *members);
/* For the one archive in a stream that is open. */
void read_members_from(struct stream *stream, struct members *members);

/* ---- For the readers of containers ---- */

void read_zip(struct reading *reading, struct extent extent, struct members *members);
void read_squashfs(struct reading *reading, struct extent extent, struct members *members);

/* Copies the texts. NULL if the reading has been given up. */
struct package_member *add_to_members(struct reading *reading, struct members *members,
                                      struct package_member member);

/* What contents.c needs to copy the useful part of each member into the scratch file. */
struct contents {
    struct reading *reading;
    /* Gives a short count only at the member's end, and -1 if the reading has been given up. */
    ssize_t (*read)(void *from, unsigned char *bytes, size_t size);
    void *from;
    unsigned char *buffer; /* of BLOCK_SIZE bytes */
    /* With either of these, even the bytes that are not kept are read. */
    bool has_checksums;
    const struct file_digests *digests;
    bool has_borrowed;
};

/* `place` starts at the member's bytes, if they can be read where they are; or else is empty. */
bool keep_contents(struct contents *contents, struct package_member *member, struct extent place);

#endif
