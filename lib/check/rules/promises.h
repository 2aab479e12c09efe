/* Rules about what the oldest target can be relied on to have. */
#ifndef CHECK_RULES_PROMISES_H
#define CHECK_RULES_PROMISES_H

#include "check/check.h"

void check_version_ceilings(struct check *check);
void check_allowed_libraries(struct check *check);
void check_isa_level(struct check *check);
void check_tagged_machine(struct check *check);
void check_barred_symbols(struct check *check);
void check_tag_is_known(struct check *check);

#endif
