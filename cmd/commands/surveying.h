/* What check and roles share: a checker that is given the operands. */
#ifndef COMMANDS_SURVEYING_H
#define COMMANDS_SURVEYING_H

#include "commands/commands.h"

/* These two exit if they fail. */
struct eltool_checker *open_checker(void);
void set_or_exit(struct eltool_checker *checker, const char *setting, const char *value);

/* Closes the target. Reports each file that has no answer, and gives the status for those. */
int survey_operands(struct eltool_checker *checker, struct eltool_target *target);

#endif
