/* Matching a policy's waivers with findings. */
#ifndef COMMANDS_CHECK_WAIVERS_H
#define COMMANDS_CHECK_WAIVERS_H

#include "commands/check.h"

struct globs {
    char *file, *subject;
};

/*
 * A name may hold quotes, so globs that seem to be quoted have two readings. That without the
 * quotes counts only if the verbatim one matches nothing.
 */
struct waiver {
    const char *rule;
    struct globs verbatim, unquoted; /* the second is NULL if nothing is quoted */
    const char *advice;              /* for when it matches nothing */
    size_t line;
    bool used;
};

struct waivers {
    struct waiver *items;
    size_t count;
};

/* Takes the findings that are waived out of the report, and marks the waivers that were used. */
void apply_waivers(struct waivers waivers, struct report *report);
/* A waiver for what the tree explains has done no harm, so it is marked as used too. */
bool use_waivers_on_explained(struct waivers waivers, struct eltool_checker *checker,
                              struct eltool_error *error);

#endif
