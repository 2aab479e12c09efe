/* The one file, without a name, that holds what is kept of all packages. */
#ifndef PACKAGE_SCRATCH_H
#define PACKAGE_SCRATCH_H

#include "fs/fs.h"
#include "package/reading.h"

struct scratch {
    int descriptor;
    _Atomic uint64_t end;
};

/* TMPDIR, or the usual one. */
const char *scratch_folder(void);

bool open_scratch(struct scratch *scratch, const char *package, struct eltool_error *error);
void close_scratch(struct scratch *scratch);

/* Room that holds zeros. If it is to be mapped, it has whole pages to itself. */
struct extent reserve_scratch(struct scratch *scratch, uint64_t size, bool to_map);
bool write_scratch(struct reading *reading, uint64_t offset, const void *bytes, size_t size);

#endif
