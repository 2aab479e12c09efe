/* What eltool check has found. */
#ifndef COMMANDS_CHECK_H
#define COMMANDS_CHECK_H

#include <stdlib.h>

#include "commands/commands.h"

struct report {
    const struct eltool_finding **findings;
    size_t count, errors;
    struct outcome outcome;
    bool warnings_fail, verbose;
    bool is_lost; /* the findings could not be had */
};

struct tally {
    size_t errors, warnings;
};

/* check_reports.c. Counts the entries that it writes. */
struct tally put_report(struct buffer *out, const struct report *report);

static inline const char *severity_of(const struct eltool_finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

#endif
