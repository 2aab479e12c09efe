/* The parts of eltool check. */
#ifndef COMMANDS_CHECK_H
#define COMMANDS_CHECK_H

#include <stdlib.h>

#include "commands/commands.h"

struct waiver {
    const char *rule, *file, *subject; /* the last two are globs */
    size_t line;
    bool used;
};

struct policy {
    const char *path;
    size_t line; /* the one being read, or 0 */
    char *text;  /* what everything read from it points into */
    struct waiver *waivers;
    size_t waiver_count;
};

/* check_policy.c. An option that the command line has set keeps its value. */
void read_policy(struct policy *policy);
/* Names the policy's line, if one is being read. */
__attribute__((format(printf, 2, 3))) void complain_of_setting(const struct policy *policy,
                                                               const char *format, ...);
#define reject(...) (complain_of_setting(__VA_ARGS__), exit(EXIT_TROUBLE))
bool is_waived(struct policy *policy, const struct eltool_finding *finding);
void put_waiver(struct buffer *out, const struct eltool_finding *finding);
/* Reads a whole file, or gives NULL with errno set. */
char *read_whole_file(const char *path);
const char *suggest_rule(struct suggestion *suggestion);

struct report {
    const struct eltool_finding **findings;
    size_t count, errors;
    struct outcome outcome;
    bool warnings_fail;
};

/* check_reports.c */
void put_report(struct buffer *out, const struct report *report);

static inline const char *severity_of(const struct eltool_finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

#endif
