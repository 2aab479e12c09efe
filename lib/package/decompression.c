#include "package/decompression.h"

#include <errno.h>
#include <semaphore.h>

enum {
    RING_SIZE = 8,
    TAR_BLOCK = 512,
    MOST_BLOCKS_IN_A_HEADER = 64
};

struct block {
    ssize_t size; /* 0 in the last block, or -1 after a failure */
    unsigned char bytes[BLOCK_SIZE];
};

struct decompression {
    struct reading *reading;
    struct gzip *gzip;
    struct archive *archive; /* for any other compression, and for gzip without ISA-L */
    bool pads;
    uint64_t size;
    pthread_t thread;
    sem_t filled, emptied;
    const struct block *current; /* the block that the reader holds */
    size_t taken;
    size_t most_taken; /* while a header is being read, or else 0 */
    struct block ring[RING_SIZE];
};

/* Not all of libarchive's filters, since some filters run programs. */
static bool open_filters(struct decompression *decompression, struct source *source)
{
    struct reading *reading = source->reading;
    const struct libarchive *lib = &reading->archive;
    struct archive *archive = decompression->archive = new_archive(reading);
    struct archive_entry *entry;
    if (!archive)
        return false;
    lib->read_support_filter_rpm(archive);
    lib->read_support_filter_gzip(archive);
    lib->read_support_filter_xz(archive);
    lib->read_support_filter_lzma(archive);
    lib->read_support_filter_bzip2(archive);
    lib->read_support_filter_zstd(archive);
    lib->read_support_format_raw(archive);
    if (open_on_source(archive, source) && lib->read_next_header(archive, &entry) == ARCHIVE_OK)
        return true;
    return archive_failed(reading, archive);
}

static ssize_t decompress(struct decompression *decompression, unsigned char *bytes)
{
    struct reading *reading = decompression->reading;
    if (decompression->gzip)
        return read_gzip(decompression->gzip, bytes);
    ssize_t size = reading->archive.read_data(decompression->archive, bytes, BLOCK_SIZE);
    if (size < 0)
        archive_failed(reading, decompression->archive);
    return size;
}

/* umoci leaves out the padding of the last member, and a layer may have no bytes at all. */
static ssize_t pad(struct decompression *decompression, unsigned char *bytes)
{
    uint64_t size = decompression->size;
    size_t missing = size ? round_up(size, TAR_BLOCK) - size : TAR_BLOCK;
    memset(bytes, 0, missing);
    decompression->pads = false;
    return (ssize_t)missing;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *fill_ring(void *data)
{
    struct decompression *decompression = data;
    ssize_t size = 1;
    for (size_t next = 0; size > 0; next++) {
        struct block *block = &decompression->ring[next % RING_SIZE];
        wait_for(&decompression->emptied);
        size = decompress(decompression, block->bytes);
        decompression->size += size > 0 ? (uint64_t)size : 0;
        if (!size && decompression->pads)
            size = pad(decompression, block->bytes);
        if (size < 0 || !spend(decompression->reading, STREAM_BYTES, (uint64_t)size))
            size = -1;
        block->size = size;
        sem_post(&decompression->filled);
    }
    return NULL;
}

static const struct block *take_block(struct decompression *decompression)
{
    if (decompression->current && decompression->current->size <= 0)
        return decompression->current;
    if (decompression->current)
        sem_post(&decompression->emptied);
    wait_for(&decompression->filled);
    return decompression->current = &decompression->ring[decompression->taken++ % RING_SIZE];
}

static la_ssize_t give_block(struct archive *archive, void *data, const void **bytes)
{
    struct decompression *decompression = data;
    (void)archive;
    if (decompression->most_taken && decompression->taken == decompression->most_taken) {
        give_up(decompression->reading, ELTOOL_LIMIT, "has a header of more than 16 MiB");
        return -1;
    }
    const struct block *block = take_block(decompression);
    *bytes = block->bytes;
    return block->size;
}

static bool start_thread(struct decompression *decompression)
{
    sem_init(&decompression->filled, 0, 0);
    sem_init(&decompression->emptied, 0, RING_SIZE);
    int failure = pthread_create(&decompression->thread, NULL, fill_ring, decompression);
    return !failure || give_up(decompression->reading, ELTOOL_SYSTEM,
                               "cannot get a thread to read it: %s", strerror(failure));
}

struct decompression *start_decompression(struct source *source, enum container container,
                                          bool pads, struct arena *arena)
{
    struct decompression *decompression = arena_new(arena, struct decompression, 1);
    struct gzip *gzip = container == CONTAINER_GZIP ? new_gzip(source, arena) : NULL;
    if (!decompression || arena->exhausted) {
        give_up_for_memory(source->reading);
        return NULL;
    }
    decompression->reading = source->reading;
    decompression->gzip = gzip;
    decompression->pads = pads;
    if ((gzip || open_filters(decompression, source)) && start_thread(decompression))
        return decompression;
    source->reading->archive.read_free(decompression->archive);
    return NULL;
}

bool open_on_decompression(struct archive *archive, struct decompression *decompression)
{
    const struct libarchive *lib = &decompression->reading->archive;
    lib->read_set_callback_data(archive, decompression);
    lib->read_set_read_callback(archive, give_block);
    return lib->read_open1(archive) == ARCHIVE_OK;
}

void expect_header(struct decompression *decompression, bool is_next)
{
    decompression->most_taken = is_next ? decompression->taken + MOST_BLOCKS_IN_A_HEADER : 0;
}

uint64_t finish_decompression(struct decompression *decompression)
{
    while (take_block(decompression)->size > 0)
        continue;
    pthread_join(decompression->thread, NULL);
    sem_destroy(&decompression->filled);
    sem_destroy(&decompression->emptied);
    decompression->reading->archive.read_free(decompression->archive);
    return decompression->size;
}
