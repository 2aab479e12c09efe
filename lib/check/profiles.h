/* What each manylinux and musllinux target promises. */
#ifndef CHECK_PROFILES_H
#define CHECK_PROFILES_H

#include "base/error.h"
#include "base/map.h"

struct profile {
    const char *name;
    text_list libraries;
    struct map ceilings; /* from a machine's name to a text_list */
};

bool read_profile(struct arena *arena, const char *name, struct profile *profile,
                  struct eltool_error *error);

#endif
