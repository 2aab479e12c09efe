/* Policy files: long options, one a line, and waivers. eltool-policy(5) has the format. */
#ifndef COMMANDS_CHECK_POLICY_H
#define COMMANDS_CHECK_POLICY_H

#include <stdlib.h>

#include "commands/check_waivers.h"

struct policy {
    const char *path;
    size_t line; /* the one being read, or 0 */
    char *text;  /* what everything read from it points into */
    struct waivers waivers;
    size_t option_lines[MOST_OPTIONS]; /* where each option was last set, or 0 */
};

/* An option that the command line has set keeps its value. */
void read_policy(struct policy *policy);
void release_policy(struct policy *policy);
/* Names the policy's line, if one is being read. */
__attribute__((format(printf, 2, 3))) void complain_of_setting(const struct policy *policy,
                                                               const char *format, ...);
#define reject(...) (complain_of_setting(__VA_ARGS__), exit(EXIT_TROUBLE))
/* Reads a whole file, or gives NULL with errno set. */
char *read_whole_file(const char *path);
const char *suggest_rule(struct suggestion *suggestion);

#endif
