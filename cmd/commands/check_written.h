/* Writing waivers for all that is found: few of them, and each as narrow as that allows. */
#ifndef COMMANDS_CHECK_WRITTEN_H
#define COMMANDS_CHECK_WRITTEN_H

#include "commands/check.h"

#define WRITTEN_REASON "known when the gate was adopted"

void put_waivers(struct buffer *out, const struct report *report);

#endif
