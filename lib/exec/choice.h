/*
 * Which libraries of a set become copies: those that the user has chosen, and those that need or
 * bind to a copy, or to what only the group's global scope has. The rest are shared.
 */
#ifndef EXEC_CHOICE_H
#define EXEC_CHOICE_H

#include "exec/exec.h"

/* Fills in the set's parts. */
bool choose_copies(struct set *set, struct eltool_error *error);

#endif
