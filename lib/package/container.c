#include "package/container.h"

#include <elf.h>
#include <stddef.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define SQUASHFS_MAGIC "hsqs"

static const struct mark {
    enum container container;
    size_t offset;
    const char *magic;
    size_t size;
    const char *name;
    /* There is a checksum if the byte at that place has one of those bits. */
    unsigned char checksum_place, checksum_bits;
} marks[] = {
    /* First, because a tar starts with a member's name, which can look like anything. */
    {CONTAINER_TAR, 257, MAGIC("ustar\0"), .name = NULL},
    {CONTAINER_TAR, 257, MAGIC("ustar  \0"), .name = NULL},
    {CONTAINER_CPIO, 0, MAGIC("070701"), .name = NULL},
    {CONTAINER_CPIO, 0, MAGIC("070702"), .name = NULL},
    {CONTAINER_CPIO, 0, MAGIC("070707"), .name = NULL},
    {CONTAINER_ZIP, 0, MAGIC("PK\3\4"), .name = NULL},
    {CONTAINER_DEB, 0, MAGIC("!<arch>\ndebian-binary"), .name = NULL},
    {CONTAINER_RPM, 0, MAGIC("\xed\xab\xee\xdb"), .name = NULL},
    {CONTAINER_SQUASHFS, 0, MAGIC(SQUASHFS_MAGIC), .name = NULL},
    {CONTAINER_GZIP, 0, MAGIC("\x1f\x8b"), "gzip", 0, 0xff},
    {CONTAINER_COMPRESSED, 0, MAGIC("\3757zXZ\0"), "xz", 7, 0x0f},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x5d\0\0"), .name = "lzma"},
    {CONTAINER_COMPRESSED, 0, MAGIC("BZh"), "bzip2", 0, 0xff},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x28\xb5\x2f\xfd"), "zstd", 4, 0x04},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x50\x2a\x4d\x18"), .name = "zstd from pzstd"},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x04\x22\x4d\x18"), "lz4", 4, 0x04},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x02\x21\x4c\x18"), .name = "lz4 for the kernel"},
    {CONTAINER_COMPRESSED, 0, MAGIC("LZIP\1"), "lzip", 0, 0xff},
    {CONTAINER_COMPRESSED, 0, MAGIC("\x1f\x9d"), .name = "compress"},
    {CONTAINER_UNREAD, 0, MAGIC("7z\xbc\xaf\x27\x1c"), .name = "a 7z archive"},
    {CONTAINER_UNREAD, 0, MAGIC("Rar!\x1a\x07"), .name = "a RAR archive"},
    {CONTAINER_UNREAD, 0, MAGIC("\x89LZO\0"), .name = "compressed with lzop"},
    {CONTAINER_UNREAD, 0, MAGIC("PK\7\10"), .name = "a zip in several parts"},
    {CONTAINER_UNREAD, 0, MAGIC("ADB.pckg"), .name = "a package of apk 3"},
    {CONTAINER_UNREAD, 0, MAGIC("ADBc\1"), .name = "a package of apk 3"},
    {CONTAINER_UNREAD, 0, MAGIC("ADBc\2"), .name = "a package of apk 3"},
    {CONTAINER_UNREAD, 0, MAGIC("flatpak\0"), .name = "a Flatpak bundle"},
    {CONTAINER_UNREAD, 0, MAGIC("QFI\xfb"), .name = "a disk image of QEMU"},
    {CONTAINER_UNREAD, 0, MAGIC("\x45\x3d\xcd\x28"), .name = "a cramfs file system"},
    {CONTAINER_UNREAD, 32, MAGIC("SIF_MAGIC"), .name = "a Singularity image"},
    {CONTAINER_UNREAD, 1024, MAGIC("\xe2\xe1\xf5\xe0"), .name = "an EROFS file system"},
    {CONTAINER_UNREAD, 1080, MAGIC("\x53\xef\1\0"), .name = "an ext4 file system"},
    {CONTAINER_UNREAD, 32768, MAGIC("\1CD001"), .name = "an ISO 9660 image"},
};

/* The extent is read for what lies past the start, and may be empty. */
static bool has_mark(const struct mark *mark, struct span start, struct extent extent)
{
    char far[sizeof "SIF_MAGIC"];
    if (fits(mark->offset, mark->size, start.size))
        return !memcmp(start.data + mark->offset, mark->magic, mark->size);
    return mark->size <= sizeof far &&
           extent_read(extent, far, mark->size, mark->offset) == (ssize_t)mark->size &&
           !memcmp(far, mark->magic, mark->size);
}

size_t length_of_first_line(struct span start)
{
    const unsigned char *end = has_magic(start, "#!") ? memchr(start.data, '\n', start.size) : NULL;
    return end ? (size_t)(end + 1 - start.data) : 0;
}

static struct mark find_mark(struct span start, struct extent extent)
{
    size_t line = length_of_first_line(start);
    if (line && has_magic((struct span){start.data + line, start.size - line}, "PK\3\4"))
        return (struct mark){.container = CONTAINER_ZIP};
    for (size_t i = 0; i < COUNT_OF(marks) && !has_magic(start, ELFMAG); i++)
        if (has_mark(&marks[i], start, extent))
            return marks[i];
    return (struct mark){0};
}

enum container container_of(struct span start)
{
    return find_mark(start, (struct extent){0}).container;
}

static struct span start_of(struct extent extent, unsigned char bytes[CONTAINER_MARK_SIZE])
{
    ssize_t got = extent_read(extent, bytes, CONTAINER_MARK_SIZE, 0);
    return (struct span){bytes, got < 0 ? 0 : (size_t)got};
}

/* The program ends with its section headers. */
static struct extent after_program(struct extent extent, struct span start)
{
    if (start.size < sizeof(Elf64_Ehdr))
        return (struct extent){0};
    bool is_wide = start.data[EI_CLASS] == ELFCLASS64;
    bool swapped =
        (start.data[EI_DATA] == ELFDATA2LSB) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
#define FIELD(name) \
    (start.data + (is_wide ? offsetof(Elf64_Ehdr, name) : offsetof(Elf32_Ehdr, name)))
    return extent_from(extent, load_sized(FIELD(e_shoff), is_wide ? 8 : 4, swapped) +
                                   (uint64_t)load16(FIELD(e_shnum), swapped) *
                                       load16(FIELD(e_shentsize), swapped));
#undef FIELD
}

struct extent payload_of_appimage(struct extent appimage)
{
    unsigned char bytes[CONTAINER_MARK_SIZE];
    return after_program(appimage, start_of(appimage, bytes));
}

/* People wipe the mark in the header's padding, since QEMU does not run a file that has the mark.
 */
static bool is_appimage(struct extent extent, struct span start)
{
    unsigned char bytes[CONTAINER_MARK_SIZE];
    struct span rest = start_of(after_program(extent, start), bytes);
    return has_magic(rest, SQUASHFS_MAGIC) ||
           (rest.size && !memcmp(start.data + EI_ABIVERSION, "AI", 2));
}

enum container container_of_extent(struct extent extent)
{
    unsigned char bytes[CONTAINER_MARK_SIZE];
    struct span start = start_of(extent, bytes);
    if (has_magic(start, ELFMAG) && is_appimage(extent, start))
        return CONTAINER_APPIMAGE;
    return find_mark(start, extent).container;
}

const char *name_of_container(struct extent extent)
{
    unsigned char bytes[CONTAINER_MARK_SIZE];
    return find_mark(start_of(extent, bytes), extent).name;
}

bool has_own_checksum(struct extent extent)
{
    unsigned char bytes[CONTAINER_MARK_SIZE] = {0};
    struct mark mark = find_mark(start_of(extent, bytes), extent);
    return bytes[mark.checksum_place] & mark.checksum_bits;
}
