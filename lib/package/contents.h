/* How much of a member is needed, and copying that into the scratch file. */
#ifndef PACKAGE_CONTENTS_H
#define PACKAGE_CONTENTS_H

#include "package/members.h"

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
