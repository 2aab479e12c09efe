#include "package/stream.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/param.h>

enum {
    RING_SIZE = 8,
    HELD_BLOCKS = 2, /* since libarchive looks past the end of an archive */
    MOST_BLOCKS_IN_A_HEADER = 64
};

struct block {
    ssize_t size; /* BLOCK_SIZE in all blocks but the last; -1 after a failure */
    unsigned char bytes[BLOCK_SIZE];
};

struct decompression {
    struct reading *reading;
    struct extent extent;
    struct gzip *gzip;
    struct archive
        *archive; /* for any other compression; with neither, the bytes are only padded */
    bool pads;
    uint64_t size;
    pthread_t thread;
    sem_t filled, emptied;
    /* The reader's. */
    uint64_t taken, position;
    uint64_t most_taken; /* while a header is being read, or else 0 */
    struct block ring[RING_SIZE];
};

/* ---- On the stream's own thread ---- */

static ssize_t decompress(struct decompression *decompression, unsigned char *bytes, size_t size)
{
    struct reading *reading = decompression->reading;
    if (!decompression->gzip && !decompression->archive)
        return read_extent(reading, decompression->extent, bytes, size, decompression->size);
    if (decompression->gzip)
        return read_gzip(decompression->gzip, bytes, size);
    ssize_t got = reading->archive.read_data(decompression->archive, bytes, size);
    if (got < 0)
        archive_failed(reading, decompression->archive);
    return got;
}

static ssize_t fill_block(struct decompression *decompression, unsigned char *bytes)
{
    size_t size = 0;
    ssize_t got = 1;
    while (size < BLOCK_SIZE &&
           (got = decompress(decompression, bytes + size, BLOCK_SIZE - size)) > 0) {
        size += (size_t)got;
        decompression->size += (uint64_t)got;
    }
    if (got < 0 || !spend(decompression->reading, STREAM_BYTES, size))
        return -1;
    if (!decompression->pads)
        return (ssize_t)size;
    /* umoci leaves out the padding of the last member, and a layer may have no bytes at all. */
    size_t padded = decompression->size ? round_up(size, TAR_BLOCK) : TAR_BLOCK;
    memset(bytes + size, 0, padded - size);
    return (ssize_t)padded;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *fill_ring(void *data)
{
    struct decompression *decompression = data;
    ssize_t size = BLOCK_SIZE;
    for (size_t next = 0; size == BLOCK_SIZE; next++) {
        struct block *block = &decompression->ring[next % RING_SIZE];
        wait_for(&decompression->emptied);
        block->size = size = fill_block(decompression, block->bytes);
        sem_post(&decompression->filled);
    }
    return NULL;
}

/* ---- On the reader's thread ---- */

/* False after the last block. */
static bool take_block(struct decompression *decompression)
{
    uint64_t taken = decompression->taken;
    if (taken && decompression->ring[(taken - 1) % RING_SIZE].size != BLOCK_SIZE)
        return false;
    if (taken >= HELD_BLOCKS)
        sem_post(&decompression->emptied);
    wait_for(&decompression->filled);
    decompression->taken++;
    return true;
}

/* Up to the end of a block. Empty at the end of the stream, and after a failure. */
static struct span bytes_at(struct decompression *decompression, uint64_t position)
{
    uint64_t index = position / BLOCK_SIZE;
    ssize_t offset = (ssize_t)(position % BLOCK_SIZE);
    while (decompression->taken <= index && take_block(decompression))
        continue;
    const struct block *block = &decompression->ring[index % RING_SIZE];
    bool is_held = index < decompression->taken && index + HELD_BLOCKS >= decompression->taken;
    if (!is_held || block->size <= offset)
        return (struct span){0};
    return (struct span){block->bytes + offset, (size_t)(block->size - offset)};
}

static la_ssize_t give_block(struct archive *archive, void *data, const void **bytes)
{
    struct decompression *decompression = data;
    (void)archive;
    if (decompression->most_taken && decompression->taken >= decompression->most_taken)
        give_up(decompression->reading, ELTOOL_LIMIT, "has a header of more than 16 MiB");
    struct span block = bytes_at(decompression, decompression->position);
    decompression->position += block.size;
    *bytes = block.data;
    return decompression->reading->has_failed ? -1 : (la_ssize_t)block.size;
}

/* libarchive would run a program for a compression whose library it was built without. */
static bool open_filter(struct decompression *decompression, struct source *source)
{
    struct reading *reading = source->reading;
    const struct libarchive *lib = &reading->archive;
    const char *name = name_of_container(source->extent);
    const struct {
        const char *name;
        int (*support)(struct archive *);
    } filters[] = {{"xz", lib->read_support_filter_xz},
                   {"lzma", lib->read_support_filter_lzma},
                   {"lzip", lib->read_support_filter_lzip},
                   {"lz4", lib->read_support_filter_lz4},
                   {"bzip2", lib->read_support_filter_bzip2},
                   {"zstd", lib->read_support_filter_zstd},
                   {"compress", lib->read_support_filter_compress}};
    struct archive *archive = decompression->archive = new_archive(reading);
    struct archive_entry *entry;
    source->extent = without_rest(source->extent, name);
    for (size_t i = 0; archive && i < COUNT_OF(filters); i++)
        if (starts_with(name, filters[i].name) && filters[i].support(archive) != ARCHIVE_OK)
            return give_up(reading, ELTOOL_UNSUPPORTED,
                           "is compressed with %s, which this libarchive lacks; unpack it", name);
    if (!archive)
        return false;
    lib->read_support_format_raw(archive);
    return (open_on_source(archive, source) &&
            lib->read_next_header(archive, &entry) == ARCHIVE_OK) ||
           archive_failed(reading, archive);
}

static bool start_thread(struct decompression *decompression)
{
    sem_init(&decompression->filled, 0, 0);
    sem_init(&decompression->emptied, 0, RING_SIZE);
    int failure = pthread_create(&decompression->thread, NULL, fill_ring, decompression);
    return !failure || give_up(decompression->reading, ELTOOL_SYSTEM,
                               "cannot get a thread to read it: %s", strerror(failure));
}

/* Gives what follows the compressed stream. */
static struct extent close_decompressor(const struct decompression *decompression)
{
    const struct libarchive *lib = &decompression->reading->archive;
    if (decompression->gzip)
        return close_gzip(decompression->gzip);
    uint64_t end = decompression->reading->has_failed || !decompression->archive
                       ? UINT64_MAX
                       : (uint64_t)lib->filter_bytes(decompression->archive, -1);
    lib->read_free(decompression->archive);
    return extent_from(decompression->extent, end);
}

bool open_stream(struct stream *stream, struct reading *reading, struct extent extent, bool pads)
{
    *stream = (struct stream){.reading = reading,
                              extent,
                              container_of_extent(extent),
                              has_own_checksum(extent),
                              .size = extent.size};
    stream->source = new_source(reading, &stream->arena, extent);
    if (!stream->source || !(is_compressed(stream->container) || (pads && extent.size % TAR_BLOCK)))
        return stream->source;
    struct decompression *decompression = arena_new(&stream->arena, struct decompression, 1);
    if (!decompression)
        return give_up_for_memory(reading);
    decompression->reading = reading;
    decompression->extent = extent;
    decompression->pads = pads;
    bool is_open =
        stream->container == CONTAINER_GZIP
            ? (decompression->gzip = open_gzip(stream->source, &stream->arena)) != NULL
            : !is_compressed(stream->container) || open_filter(decompression, stream->source);
    if (is_open && start_thread(decompression))
        stream->decompression = decompression;
    else
        close_decompressor(decompression);
    return stream->decompression;
}

ssize_t read_from_stream(struct stream *stream, void *bytes, size_t size, uint64_t position)
{
    if (!stream->decompression)
        return read_extent(stream->reading, stream->extent, bytes, size, position);
    size_t done = 0;
    for (struct span some;
         done < size && (some = bytes_at(stream->decompression, position + done)).size;) {
        size_t count = MIN(some.size, size - done);
        memcpy((unsigned char *)bytes + done, some.data, count);
        done += count;
    }
    return stream->reading->has_failed ? -1 : (ssize_t)done;
}

bool open_on_stream(struct archive *archive, struct stream *stream, uint64_t start)
{
    const struct libarchive *lib = &stream->reading->archive;
    if (!stream->decompression) {
        stream->source->extent = extent_from(stream->extent, start);
        stream->source->position = 0;
        return open_on_source(archive, stream->source);
    }
    stream->decompression->position = start;
    lib->read_set_callback_data(archive, stream->decompression);
    lib->read_set_read_callback(archive, give_block);
    return lib->read_open1(archive) == ARCHIVE_OK;
}

void expect_header(struct stream *stream, bool is_next)
{
    struct decompression *decompression = stream->decompression;
    if (decompression)
        decompression->most_taken = is_next ? decompression->taken + MOST_BLOCKS_IN_A_HEADER : 0;
}

void close_stream(struct stream *stream)
{
    struct decompression *decompression = stream->decompression;
    if (decompression) {
        while (take_block(decompression))
            continue;
        pthread_join(decompression->thread, NULL);
        sem_destroy(&decompression->filled);
        sem_destroy(&decompression->emptied);
        stream->size = decompression->size;
        stream->rest = close_decompressor(decompression);
    }
    arena_release(&stream->arena);
}
