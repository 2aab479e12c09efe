/* What the threads that read one package share: its limits, its progress and its first failure. */
#ifndef PACKAGE_READING_H
#define PACKAGE_READING_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "package/libarchive.h"
#include "package/package.h"

enum resource {
    MEMBERS,
    NAME_BYTES,
    UNPACKED_BYTES, /* as the headers give them */
    STREAM_BYTES,   /* as they come out of decompression */
    PATH_STEPS,
    MANIFEST_BYTES,
    ARCHIVES,     /* in a row, or in layers */
    LISTED_FILES, /* in the header of an rpm */
    LISTED_NAME_BYTES,
    RESOURCE_COUNT
};

struct reading {
    const char *path;
    const struct package_options *options;
    /* From the table of formats, which lies above the code that reads members. */
    bool (*is_named_as_package)(const char *path);
    struct libarchive archive;
    struct scratch *scratch;
    _Atomic uint64_t spent[RESOURCE_COUNT];
    atomic_bool has_failed, has_elf_files;

    pthread_mutex_t lock;
    uint64_t done, total; /* in bytes as they are shipped */
    struct eltool_error *error;
    struct arena arena;
    struct map wanted_sizes; /* see want_whole */
};

/* Only the first failure is reported. */
__attribute__((format(printf, 3, 4))) void
abandon_reading(struct reading *reading, enum eltool_status status, const char *format, ...);

/* These three are false, to be returned. */
#define give_up(...)                  \
    ({                                \
        abandon_reading(__VA_ARGS__); \
        false;                        \
    })

static inline bool give_up_for_memory(struct reading *reading)
{
    return give_up(reading, ELTOOL_NO_MEMORY, "out of memory");
}

static inline bool give_up_for_damage(struct reading *reading, const char *cause)
{
    cause = cause ? cause : "a header is not whole";
    return give_up(reading, ELTOOL_MALFORMED, "is cut short or damaged (%.*s); get it again",
                   (int)strcspn(cause, "\n"), cause);
}

/* False beyond the limit, and once any thread has failed. */
bool spend(struct reading *reading, enum resource resource, uint64_t amount);

/*
 * Has the package read once more, for a member of which only the start was kept. A member is known
 * by its size, since links and later layers hide its name.
 */
void want_whole(struct reading *reading, uint64_t size);
bool is_wanted_whole(const struct reading *reading, uint64_t size);
/* For a folder within so many others. */
bool is_within_depth(struct reading *reading, unsigned depth, const char *member);

void expect_bytes(struct reading *reading, uint64_t total);
void count_bytes(struct reading *reading, uint64_t done);

/* Calls `work` on this thread and on others, with at most one thread a job, and waits. */
void side_by_side(size_t jobs, void *(*work)(void *), void *data);

#endif
