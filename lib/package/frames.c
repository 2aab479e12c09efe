/*
 * Where a stream of zstd or lz4 ends, from the sizes of its frames. libarchive fails at whatever
 * follows such a stream, even at the padding of an initramfs, or reads on into that.
 */
#include <sys/param.h>

#include "package/stream.h"

/* Little-endian, and 0 past the end. */
static uint32_t number_at(struct extent extent, uint64_t position, size_t size)
{
    unsigned char bytes[sizeof(uint32_t)] = {0};
    extent_read(extent, bytes, size, position);
    return load32(bytes, __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__);
}

/* RFC 8878. */
static uint64_t after_zstd_frame(struct extent extent, uint64_t start)
{
    uint32_t flags = number_at(extent, start + 4, 1), block = 0;
    bool has_window = !(flags & 0x20);
    uint64_t end = start + 5 + has_window + (1U << (flags & 3)) / 2 +
                   (flags >> 6 ? 1U << (flags >> 6) : !has_window);
    /* No encoder writes an empty block that is not the last, so zeros are damage. */
    while (!(block & 1) && (block = number_at(extent, end, 3)))
        end += 3 + ((block >> 1 & 3) == 1 ? 1 : block >> 3);
    return block ? end + (flags & 4) : extent.size;
}

static uint64_t after_lz4_frame(struct extent extent, uint64_t start)
{
    uint32_t flags = number_at(extent, start + 4, 1);
    uint64_t end = start + 7 + (flags & 8) + (flags & 1 ? 4 : 0);
    for (uint32_t size; (size = number_at(extent, end, 4));)
        end += 4 + (uint64_t)(size & INT32_MAX) + (flags & 0x10 ? 4 : 0);
    return end + 4 + (flags & 4);
}

/* The kernel's form has only the sizes of its blocks, and no block is much over 8 MiB. */
static uint64_t after_legacy_lz4_frame(struct extent extent, uint64_t start)
{
    uint64_t end = start + 4;
    for (uint32_t size; (size = number_at(extent, end, 4)) && size < 9 << 20 &&
                        !container_of_extent(extent_from(extent, end));)
        end += 4 + size;
    return end;
}

/* Gives the start if no frame is there. */
static uint64_t after_frame(struct extent extent, uint64_t start, bool is_zstd)
{
    uint32_t magic = number_at(extent, start, 4);
    if (magic >> 4 == 0x184d2a5)
        return start + 8 + number_at(extent, start + 4, 4);
    if (is_zstd)
        return magic == 0xfd2fb528 ? after_zstd_frame(extent, start) : start;
    if (magic == 0x184c2102)
        return after_legacy_lz4_frame(extent, start);
    return magic == 0x184d2204 ? after_lz4_frame(extent, start) : start;
}

struct extent without_rest(struct extent extent, const char *compression)
{
    bool is_zstd = starts_with(compression, "zstd");
    uint64_t end = is_zstd || starts_with(compression, "lz4") ? 0 : extent.size;
    for (uint64_t next; end < extent.size && (next = after_frame(extent, end, is_zstd)) > end;)
        end = next;
    extent.size = MIN(end, extent.size);
    return extent;
}
