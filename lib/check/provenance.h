/* Which modules are the artifact's own, and which the target is trusted to supply. */
#ifndef CHECK_PROVENANCE_H
#define CHECK_PROVENANCE_H

#include "check/check.h"

enum source {
    SOURCE_SYSTEM,
    SOURCE_OUTSIDE, /* neither the system's nor shipped */
    SOURCE_NEARBY,  /* reached through $ORIGIN, but not among the files that are checked */
    SOURCE_TREE,    /* checked in its own right */
    SOURCE_THE_FILE,
};

struct provenance {
    enum source source;
    bool is_provided;
    bool is_for_provided; /* it is provided, or in the process only for one that is */
    bool lacks_library;   /* one that it needs itself */
};

void read_provenances(struct check *check);
bool is_in_checked_folder(const struct eltool_checker *checker, const char *real);
/* By the profile, whatever this machine has. */
bool is_promised(const struct check *check, const struct module *module);
bool is_provided(const struct check *check, const struct module *module);

static inline const struct provenance *provenance_of(const struct check *check,
                                                     const struct module *module)
{
    return &check->provenances[module->public.index];
}

static inline enum source source_of(const struct check *check, const struct module *module)
{
    return provenance_of(check, module)->source;
}

static inline bool is_shipped(const struct check *check, const struct module *module)
{
    return source_of(check, module) >= SOURCE_NEARBY;
}

/* Whether the module's faults would be told nowhere else. */
static inline bool answers_for(const struct check *check, const struct module *module)
{
    return module->object && is_shipped(check, module) && source_of(check, module) != SOURCE_TREE;
}

#endif
