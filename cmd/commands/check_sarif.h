/* SARIF 2.1.0, with all that GitHub's code scanning asks for. */
#ifndef COMMANDS_CHECK_SARIF_H
#define COMMANDS_CHECK_SARIF_H

#include "commands/check.h"

void put_sarif_start(struct buffer *out, const struct report *report);
void put_sarif_result(struct buffer *out, const struct eltool_finding *finding,
                      const char *message);

#endif
