/* What each manylinux and musllinux target promises. */
#ifndef PLATFORM_PROFILES_H
#define PLATFORM_PROFILES_H

#include "base/map.h"
#include "elf/object.h"

struct barred {
    const char *library;
    struct map symbols;
};

struct profile {
    const char *name;
    text_list aliases, libraries;
    struct map ceilings;       /* from a machine's name in tags to a text_list */
    const char *glibc_ceiling; /* in place of the table's, if not NULL */
    LIST(struct barred) barred;
};

typedef LIST(struct profile) profile_list;

/* For each libc the oldest comes first. */
profile_list read_profiles(struct arena *arena);
/* By a name such as manylinux_2_28 or manylinux2014. False if there is no such profile. */
bool find_profile(struct arena *arena, profile_list all, const char *name, struct profile *profile);
bool is_for_musl(const struct profile *profile);

/* NULL if the profile does not cover the machine. */
const text_list *ceilings_for(const struct profile *profile, const struct machine *machine);
/* NULL if the profile has no ceiling for the version's family. */
const char *ceiling_of_profile(const struct profile *profile, const struct machine *machine,
                               const char *version);

struct barred_import {
    const char *symbol, *library;
};

typedef LIST(struct barred_import) barred_list;

/* The object's hash table must have been read. */
barred_list barred_imports(const struct profile *profile, const struct object *object,
                           struct arena *arena);

#endif
