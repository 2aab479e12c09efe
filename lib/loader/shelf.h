/*
 * The libraries that sibling targets have read, so that their threads read each once between them.
 *
 * What opening a library has read never changes, and stays here until the last sibling closes.
 * Each target has its own object for the rest, and so needs the lock only to put and to find.
 */
#ifndef LOADER_SHELF_H
#define LOADER_SHELF_H

#include "loader/target.h"

bool shelf_join(struct eltool_target *target, struct eltool_target *sibling,
                struct eltool_error *error);
void shelf_leave(struct eltool_target *target);
/* Where to read a binary that is to be put there, or NULL if there is no shelf or it is full. */
struct arena *shelf_arena(const struct eltool_target *target);
/* For a binary that has just been read there. Its later tables go in the target's own arena. */
void shelf_put(struct eltool_target *target, const char *path, const char *resolved,
               const struct binary *binary);
/* What a sibling found at a path, or NULL. */
const struct candidate *shelf_find(const struct eltool_target *target, struct map_key path);

#endif
