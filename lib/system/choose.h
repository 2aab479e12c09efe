/* Choosing the loader for a file. The loader is read and never run. */
#ifndef SYSTEM_CHOOSE_H
#define SYSTEM_CHOOSE_H

#include "system/loader.h"

/* The loader that would run a program, or that a library was built for. */
struct loader *loader_for(struct eltool_target *target, const struct object *object,
                          struct eltool_error *error);

#endif
