/* Filling in the shim's template. All names but the library's path must be plain. */
#ifndef COMMANDS_SHIM_SOURCE_H
#define COMMANDS_SHIM_SOURCE_H

#include "commands/shim.h"

void put_shim(struct buffer *out, const struct shim *shim);
bool is_shims_own_name(const char *name);
/* The function without a version, or with the default one. */
struct forwarded *find_forwarded(const struct shim *shim, const char *name);

#endif
