/* The shell command that builds a shim. */
#ifndef COMMANDS_SHIM_BUILD_H
#define COMMANDS_SHIM_BUILD_H

#include "commands/shim.h"

/* It is one line, and can stand in a C comment. */
void put_build_command(struct buffer *out, const struct shim *shim);

#endif
