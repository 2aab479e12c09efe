#include "package/source.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

struct source *new_source(struct reading *reading, struct arena *arena, struct extent extent)
{
    struct source *source = arena_new(arena, struct source, 1);
    unsigned char *block = arena_alloc(arena, BLOCK_SIZE, 1);
    if (!source || !block) {
        give_up_for_memory(reading);
        return NULL;
    }
    *source = (struct source){reading, extent, .block = block};
    return source;
}

ssize_t read_extent(struct reading *reading, struct extent extent, void *bytes, size_t size,
                    uint64_t position)
{
    ssize_t got = extent_read(extent, bytes, size, position);
    if (got < 0)
        give_up(reading, ELTOOL_SYSTEM, "%s", strerror(errno));
    if (!got && size && position < extent.size)
        give_up_for_damage(reading, "it ends early");
    return reading->has_failed ? -1 : got;
}

ssize_t read_source(struct source *source)
{
    ssize_t got =
        read_extent(source->reading, source->extent, source->block, BLOCK_SIZE, source->position);
    if (got < 0)
        return -1;
    source->position += (uint64_t)got;
    count_bytes(source->reading, (uint64_t)got);
    return got;
}

static la_ssize_t give_block(struct archive *archive, void *data, const void **block)
{
    struct source *source = data;
    (void)archive;
    *block = source->block;
    return read_source(source);
}

static la_int64_t skip(struct archive *archive, void *data, la_int64_t wanted)
{
    struct source *source = data;
    uint64_t skipped = MIN((uint64_t)wanted, source->extent.size - source->position);
    (void)archive;
    source->position += skipped;
    return (la_int64_t)skipped;
}

static la_int64_t seek(struct archive *archive, void *data, la_int64_t offset, int whence)
{
    struct source *source = data;
    uint64_t base = whence == SEEK_END ? source->extent.size : 0;
    uint64_t position = (whence == SEEK_CUR ? source->position : base) + (uint64_t)offset;
    (void)archive;
    if (position > source->extent.size)
        return ARCHIVE_FATAL;
    source->position = position;
    return (la_int64_t)position;
}

bool open_on_source(struct archive *archive, struct source *source)
{
    const struct libarchive *lib = &source->reading->archive;
    lib->read_set_callback_data(archive, source);
    lib->read_set_read_callback(archive, give_block);
    lib->read_set_skip_callback(archive, skip);
    lib->read_set_seek_callback(archive, seek);
    return lib->read_open1(archive) == ARCHIVE_OK;
}

struct archive *new_archive(struct reading *reading)
{
    struct archive *archive = reading->archive.read_new();
    if (!archive)
        give_up_for_memory(reading);
    return archive;
}

/* libarchive has one number for nearly all causes, so only its words tell damage from the rest. */
bool archive_failed(struct reading *reading, struct archive *archive)
{
    const char *cause = archive ? reading->archive.error_string(archive) : NULL;
    if (cause && strstr(cause, "too much memory"))
        return give_up(reading, ELTOOL_LIMIT,
                       "needs a zstd window of more than 128 MiB; unpack it, or compress it "
                       "with --long=27 at most");
    if (cause && starts_with(cause, "Unsupported ZIP compression"))
        return give_up(reading, ELTOOL_UNSUPPORTED,
                       "has a member that libarchive cannot read (%s); unpack it", cause);
    return give_up_for_damage(reading, cause);
}
