/*
 * Opening a set's shared libraries in one dlopen, through a stub that needs them all. That is for
 * those that cannot be opened one by one: they use each other's symbols without saying so, or have
 * no SONAME by which their users would know them.
 */
#ifndef EXEC_TOGETHER_H
#define EXEC_TOGETHER_H

#include "exec/exec.h"

/* Calls `then` while they are loaded. */
bool open_together(struct set *set, bool (*then)(struct set *));

#endif
