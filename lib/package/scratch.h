/* The one file, without a name, that holds what is kept of all packages. */
#ifndef PACKAGE_SCRATCH_H
#define PACKAGE_SCRATCH_H

#include <sys/queue.h>

#include "fs/fs.h"
#include "package/reading.h"

/* The part of the file that one package has. No page is in two rooms. */
struct room {
    TAILQ_ENTRY(room) order;
    uint64_t start, end;
};

struct scratch {
    TAILQ_HEAD(rooms, room) rooms; /* the file is open while there are any */
    int descriptor;
    pid_t owner;
    _Atomic uint64_t end;
};

/* TMPDIR, or else /tmp. */
const char *scratch_folder(void);

/* A room has all that is reserved between its start and end, so packages are read in turn. */
bool start_room(struct scratch *scratch, struct room *room, const char *package,
                struct eltool_error *error);
void end_room(struct scratch *scratch, struct room *room);
/* Nothing in the room may be read afterwards, not even through a mapping. */
void give_back_room(struct scratch *scratch, struct room *room);

/* The extent holds zeros. An extent that is to be mapped has whole pages to itself. */
struct extent reserve_scratch(struct scratch *scratch, uint64_t size, bool to_map);
bool write_scratch(struct reading *reading, uint64_t offset, const void *bytes, size_t size);

#endif
