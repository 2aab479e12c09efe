#include "package/reading.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/threads.h"

/* Each reader can hold a window of xz or zstd, so more readers would cost memory. */
enum {
    MOST_READERS = 4,
    DEEPEST_FOLDER = 256
};

void abandon_reading(struct reading *reading, enum eltool_status status, const char *format, ...)
{
    char message[sizeof reading->error->message];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (!atomic_exchange(&reading->has_failed, true))
        (void)fail(reading->error, status, reading->path, "%s", message);
}

bool spend(struct reading *reading, enum resource resource, uint64_t amount)
{
    static const struct {
        uint64_t most;
        const char *words;
    } limits[] = {
        [MEMBERS] = {1000000, "has more than a million members"},
        [NAME_BYTES] = {UINT64_C(128) << 20, "has more than 128 MiB of names"},
        [UNPACKED_BYTES] = {UINT64_C(256) << 30, "unpacks to more than 256 GiB"},
        [STREAM_BYTES] = {UINT64_C(256) << 30, "unpacks to more than 256 GiB"},
        [MANIFEST_BYTES] = {UINT64_C(4) << 20,
                            "has more than 4 MiB of manifests and configurations"},
        [ARCHIVES] = {4096, "has more than 4096 archives in a row"},
        [LISTED_FILES] = {1000000, "lists more than a million files"},
        [LISTED_NAME_BYTES] = {UINT64_C(128) << 20, "lists more than 128 MiB of names"},
        [PATH_STEPS] = {100000000, "has paths that lead through more than 100 million names"},
    };
    uint64_t most = limits[resource].most;
    if (amount > most || atomic_fetch_add(&reading->spent[resource], amount) + amount > most)
        return give_up(reading, ELTOOL_LIMIT, "%s", limits[resource].words);
    return !reading->has_failed;
}

void want_whole(struct reading *reading, uint64_t size)
{
    uint64_t *key = arena_new(&reading->arena, uint64_t, 1);
    if (key) {
        *key = size;
        map_add_bytes(&reading->arena, &reading->wanted_sizes, key, sizeof *key, key);
    }
    if (reading->arena.exhausted)
        give_up_for_memory(reading);
}

bool is_wanted_whole(const struct reading *reading, uint64_t size)
{
    return reading->wanted_sizes.count && map_get_bytes(&reading->wanted_sizes, &size, sizeof size);
}

bool is_within_depth(struct reading *reading, unsigned depth, const char *member)
{
    return depth < DEEPEST_FOLDER ||
           give_up(reading, ELTOOL_LIMIT,
                   "has more than %d folders within each other, on the way to its member %.300s",
                   DEEPEST_FOLDER, member);
}

void expect_bytes(struct reading *reading, uint64_t total)
{
    reading->done = 0;
    reading->total = total;
}

void count_bytes(struct reading *reading, uint64_t done)
{
    const struct package_options *options = reading->options;
    if (!options->progress)
        return;
    pthread_mutex_lock(&reading->lock);
    reading->done = MIN(reading->done + done, reading->total);
    options->progress(
        &(struct eltool_progress){reading->path, reading->done, .total = reading->total},
        options->progress_data);
    pthread_mutex_unlock(&reading->lock);
}

void side_by_side(size_t jobs, void *(*work)(void *), void *data)
{
    pthread_t others[MOST_READERS];
    size_t wanted = MIN(MIN(jobs, core_count()), MOST_READERS), started = 0;
    while (started + 1 < wanted && pthread_create(&others[started], NULL, work, data) == 0)
        started++;
    work(data);
    while (started)
        pthread_join(others[--started], NULL);
}
