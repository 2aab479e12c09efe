#include "package/container.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

enum container container_of(struct span start)
{
    static const struct {
        enum container container;
        size_t offset;
        const char *magic;
        size_t size;
    } marks[] = {
        /* First, because a tar starts with a member's name, which can look like anything. */
        {CONTAINER_TAR, 257, MAGIC("ustar\0")},
        {CONTAINER_TAR, 257, MAGIC("ustar  \0")},
        {CONTAINER_CPIO, 0, MAGIC("070701")},
        {CONTAINER_CPIO, 0, MAGIC("070702")},
        {CONTAINER_CPIO, 0, MAGIC("070707")},
        {CONTAINER_ZIP, 0, MAGIC("PK\3\4")},
        {CONTAINER_DEB, 0, MAGIC("!<arch>\ndebian-binary")},
        {CONTAINER_RPM, 0, MAGIC("\xed\xab\xee\xdb")},
        {CONTAINER_GZIP, 0, MAGIC("\x1f\x8b")},
        {CONTAINER_COMPRESSED, 0, MAGIC("\3757zXZ\0")},
        {CONTAINER_COMPRESSED, 0, MAGIC("\x5d\0\0")}, /* lzma */
        {CONTAINER_COMPRESSED, 0, MAGIC("BZh")},
        {CONTAINER_COMPRESSED, 0, MAGIC("\x28\xb5\x2f\xfd")}, /* zstd */
        {CONTAINER_COMPRESSED, 0, MAGIC("\x50\x2a\x4d\x18")}, /* zstd from pzstd */
    };
    if (start.size >= 4 && !memcmp(start.data, "\177ELF", 4))
        return CONTAINER_NONE;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (fits(marks[i].offset, marks[i].size, start.size) &&
            !memcmp(start.data + marks[i].offset, marks[i].magic, marks[i].size))
            return marks[i].container;
    return CONTAINER_NONE;
}
