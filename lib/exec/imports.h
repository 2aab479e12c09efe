/*
 * Binding a copy. Each reference takes the first of: an override, the copies in the order of its
 * scopes, a stand-in, the process's global scope, and the shared libraries of its scopes. Copies
 * come before the process so that their state stays their own, and the process before the shared
 * libraries so that there is still one malloc and one stdout.
 */
#ifndef EXEC_IMPORTS_H
#define EXEC_IMPORTS_H

#include "exec/exec.h"

/* Fills in its places. All copies of its set must have been mapped. */
bool find_places(struct eltool_copy *copy, library_list scopes, struct eltool_error *error);

#endif
