/* Reading a file of settings that the user names, which may be a pipe. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include <stdio.h>

#include "base/error.h"

/* One string, without a byte-order mark. Closes the stream, or reports errno if that is NULL. */
const char *read_stream(struct arena *arena, FILE *stream, const char *path,
                        struct eltool_error *error);

static inline const char *read_text(struct arena *arena, const char *path,
                                    struct eltool_error *error)
{
    return read_stream(arena, fopen(path, "re"), path, error);
}

#endif
