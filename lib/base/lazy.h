/* Libraries that one question needs are opened when it is asked, so that no start pays for them. */
#ifndef BASE_LAZY_H
#define BASE_LAZY_H

#include "base/error.h"

/*
 * Fills `functions`, a struct of function pointers, with those in `names`, which ends with NULL.
 * The library stays open.
 */
bool open_lazily(const char *soname, const char *const *names, void *functions,
                 struct eltool_error *error);

#endif
