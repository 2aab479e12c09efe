/*
 * Which libraries of a set become copies: those that the user has chosen, and those that need or
 * bind to a copy. The rest are shared.
 */
#ifndef EXEC_CHOICE_H
#define EXEC_CHOICE_H

#include "exec/exec.h"

/* Fills in the set's parts. The library that was asked for is a copy in any case if it is the
 * first. */
bool choose_copies(struct set *set, struct eltool_error *error);

#endif
