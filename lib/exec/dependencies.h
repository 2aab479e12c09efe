/*
 * The libraries that a set shares with the process. One that the process has already is taken by
 * its name, as the loader would. The rest are opened by the paths that the search found, each after
 * its own dependencies, so that the system's loader does not have to search.
 */
#ifndef EXEC_DEPENDENCIES_H
#define EXEC_DEPENDENCIES_H

#include "exec/exec.h"

bool open_dependencies(struct set *set, struct eltool_error *error);
void close_dependencies(struct set *set);

#endif
