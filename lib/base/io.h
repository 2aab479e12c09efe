/* Reading a file of settings that the user names, which may be a pipe. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include "base/error.h"

/* As one string, without a byte-order mark. */
const char *read_text(struct arena *arena, const char *path, struct eltool_error *error);

#endif
