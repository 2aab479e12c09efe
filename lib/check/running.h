/* Running the rules on one file. */
#ifndef CHECK_RUNNING_H
#define CHECK_RUNNING_H

#include "check/check.h"

/* False if it is off. */
bool begin_rule(struct check *check, enum rule_id id);

/* Where no process can be modelled, the rules about the file alone still apply. */
bool check_alone(struct check *check, struct eltool_process *process);

/* For a member of a surveyed tree, only the rules that depend on its host. */
void check_process(struct check *check, struct eltool_process *process);
/* After that: false if there is no answer. Damage that has stopped the rules becomes a finding. */
bool conclude(struct check *check);

#endif
