#include "package/format.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

enum format package_format(struct span start)
{
    static const struct {
        enum format format;
        size_t offset;
        const char *magic;
        size_t size;
    } marks[] = {
        /* First, because a tar starts with a member's name, which can look like anything. */
        {FORMAT_TAR, 257, MAGIC("ustar\0")},
        {FORMAT_TAR, 257, MAGIC("ustar  \0")},
        {FORMAT_CPIO, 0, MAGIC("070701")},
        {FORMAT_CPIO, 0, MAGIC("070702")},
        {FORMAT_CPIO, 0, MAGIC("070707")},
        {FORMAT_ZIP, 0, MAGIC("PK\3\4")},
        {FORMAT_DEB, 0, MAGIC("!<arch>\ndebian-binary")},
        {FORMAT_RPM, 0, MAGIC("\xed\xab\xee\xdb")},
        {FORMAT_GZIP, 0, MAGIC("\x1f\x8b")},
        {FORMAT_COMPRESSED, 0, MAGIC("\3757zXZ\0")},
        {FORMAT_COMPRESSED, 0, MAGIC("\x5d\0\0")}, /* lzma */
        {FORMAT_COMPRESSED, 0, MAGIC("BZh")},
        {FORMAT_COMPRESSED, 0, MAGIC("\x28\xb5\x2f\xfd")}, /* zstd */
        {FORMAT_COMPRESSED, 0, MAGIC("\x50\x2a\x4d\x18")}, /* the same, as pzstd starts it */
    };
    if (start.size >= 4 && !memcmp(start.data, "\177ELF", 4))
        return FORMAT_NONE;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (fits(marks[i].offset, marks[i].size, start.size) &&
            !memcmp(start.data + marks[i].offset, marks[i].magic, marks[i].size))
            return marks[i].format;
    return FORMAT_NONE;
}
