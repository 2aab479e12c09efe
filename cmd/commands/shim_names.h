/* Which names can go into a shim without being escaped. */
#ifndef COMMANDS_SHIM_NAMES_H
#define COMMANDS_SHIM_NAMES_H

#include <stdbool.h>

/*
 * Such a name means the same in C strings, in the assembler, in a version script and in the shell.
 * It has letters, digits, underscores and `others`.
 */
bool is_plain_name(const char *name, const char *others);

#endif
