#include "package/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/span.h"

const char *scratch_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

#define NO_ROOM "cannot be unpacked into a scratch file in %s: %s; name another folder in TMPDIR"

static bool open_scratch(struct scratch *scratch, const char *package, struct eltool_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/eltool-XXXXXX", scratch_folder());
    TAILQ_INIT(&scratch->rooms);
    scratch->owner = getpid();
    scratch->end = 0;
    scratch->descriptor = mkostemp(path, O_CLOEXEC);
    if (scratch->descriptor < 0)
        return fail(error, ELTOOL_SYSTEM, package, NO_ROOM, scratch_folder(), strerror(errno));
    unlink(path);
    return true;
}

bool start_room(struct scratch *scratch, struct room *room, const char *package,
                struct eltool_error *error)
{
    if (TAILQ_EMPTY(&scratch->rooms) && !open_scratch(scratch, package, error))
        return false;
    room->start = scratch->end;
    TAILQ_INSERT_TAIL(&scratch->rooms, room, order);
    return true;
}

void end_room(struct scratch *scratch, struct room *room)
{
    scratch->end = room->end = round_up(scratch->end, (uint64_t)getpagesize());
}

/* The last room is cut off, which needs no support for holes and lets its offsets be used again. */
static void free_blocks(struct scratch *scratch, const struct room *room)
{
    uint64_t end = TAILQ_LAST(&scratch->rooms, rooms)->end;
    if (end <= room->start && ftruncate(scratch->descriptor, (off_t)end) == 0)
        scratch->end = end;
    else
        (void)fallocate(scratch->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)room->start, (off_t)(room->end - room->start));
}

void give_back_room(struct scratch *scratch, struct room *room)
{
    TAILQ_REMOVE(&scratch->rooms, room, order);
    if (TAILQ_EMPTY(&scratch->rooms))
        close(scratch->descriptor);
    else if (scratch->owner == getpid()) /* after a fork, the parent still reads this room */
        free_blocks(scratch, room);
}

static bool write_all(struct reading *reading, uint64_t offset, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(reading->scratch->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return give_up(reading, ELTOOL_SYSTEM, NO_ROOM, scratch_folder(), strerror(errno));
        done += (size_t)written;
    }
    return true;
}

static bool is_all_zeros(const char *bytes, size_t size)
{
    return !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

struct extent reserve_scratch(struct scratch *scratch, uint64_t size, bool to_map)
{
    uint64_t page = to_map ? (uint64_t)getpagesize() : 1;
    uint64_t start = atomic_fetch_add(&scratch->end, round_up(size, page) + page - 1);
    return (struct extent){scratch->descriptor, true, round_up(start, page), size};
}

/* Long runs of zeros stay holes. The last byte is written, so that the file reaches that far. */
bool write_scratch(struct reading *reading, uint64_t offset, const void *bytes, size_t size)
{
    size_t skipped = size && is_all_zeros(bytes, size) ? size - 1 : 0;
    return write_all(reading, offset + skipped, (const char *)bytes + skipped, size - skipped);
}
