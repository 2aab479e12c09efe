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

ssize_t read_source(struct source *source)
{
    ssize_t got = extent_read(source->extent, source->block, BLOCK_SIZE, source->position);
    if (got < 0)
        give_up(source->reading, ELTOOL_SYSTEM, "%s", strerror(errno));
    if (!got && source->position < source->extent.size)
        give_up_for_damage(source->reading, "it ends early");
    if (source->reading->has_failed)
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

bool archive_failed(struct reading *reading, struct archive *archive)
{
    return give_up_for_damage(reading, reading->archive.error_string(archive));
}

enum container container_of_extent(struct extent extent)
{
    unsigned char start[CONTAINER_MARK_SIZE];
    ssize_t got = extent_read(extent, start, sizeof start, 0);
    return container_of((struct span){start, got < 0 ? 0 : (size_t)got});
}
