/* Constructors and destructors, and what keeps a set and a group loaded. */
#ifndef EXEC_LIFETIME_H
#define EXEC_LIFETIME_H

#include "exec/exec.h"

void construct_set(struct set *set);
/* Keeps the other set loaded for as long as the set is. The group must be locked, or be new. */
void add_need_of_set(struct set *set, struct set *other);
/* At the last reference it is destructed and unloaded. */
void release_set(struct set *set);
/* For one that has not been constructed. */
void discard_set(struct set *set);
/* It stays loaded, and so does its group. */
void pin_set(struct set *set);

/* Ends a hold. That of a user ends with eltool_copy_unload. */
void release_copy(struct eltool_copy *copy);

/* Runs the destructors that have yet to run, and leaves all mapped. */
void destruct_group(struct group *group);
void discard_group(struct group *group);

#endif
