/* Findings gathered by their cause. */
#ifndef COMMANDS_CHECK_CAUSES_H
#define COMMANDS_CHECK_CAUSES_H

#include "commands/check.h"

/* Findings with one cause and one severity, in the order of the report. */
struct cause {
    const struct eltool_finding **findings;
    size_t count;
    size_t place; /* of the first in the report */
};

struct causes {
    struct cause *items; /* errors first, and then in the order of their first findings */
    size_t count;
    const struct eltool_finding **findings; /* what the items point into */
};

struct causes gather_causes(const struct report *report);
void release_causes(struct causes *causes);

/* These are sorted, and hold each text once. The caller frees the items. */
struct strings subjects_of(struct cause cause);
struct strings files_of(struct cause cause);

#endif
