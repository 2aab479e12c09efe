/* What the files of a tree need, all taken together. */
#ifndef CHECK_NEEDS_H
#define CHECK_NEEDS_H

#include "platform/profiles.h"
#include "system/target.h"

/* The first file that needs a library, a version of it, or a symbol of it. */
struct tree_need {
    const char *library, *version, *symbol;
    const char *file;
    const struct profile *barred_by; /* if it is the symbol that matters */
};

/* Of the files for one machine. */
struct tree_needs {
    const struct machine *machine; /* NULL for all that are not known */
    const char *first_file;
    struct tree_libc {
        const char *name, *file;
    } libcs[2];         /* the second if they are not all for one */
    struct map shipped; /* by file names and SONAMEs */
    struct map loaders; /* by their file names */
    LIST(struct tree_need) needs;
    struct map known; /* the needs, in words */
};

typedef LIST(struct tree_needs) needs_by_machine;

bool collect_needs(struct eltool_target *target, const char *path, profile_list profiles,
                   struct arena *arena, needs_by_machine *all, struct eltool_error *error);

#endif
