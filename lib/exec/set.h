/* Loading a set: the library that was asked for, and all that has to be copied with it. */
#ifndef EXEC_SET_H
#define EXEC_SET_H

#include "exec/exec.h"

/*
 * Adds a set to the group, and chooses its copies. There are none if the library is to be shared.
 * It has one reference.
 */
struct set *begin_set(struct group *group, struct eltool_plan *plan, int flags,
                      struct eltool_error *error);
/* Does all but construct it. Only shared libraries and resolvers run. */
bool load_set(struct set *set, struct eltool_error *error);
/* Its scope joins the group's global one. */
void make_global(struct eltool_copy *copy);

#endif
