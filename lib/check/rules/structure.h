/* Rules about the file's own structure. */
#ifndef CHECK_RULES_STRUCTURE_H
#define CHECK_RULES_STRUCTURE_H

#include "check/check.h"

void check_malformed(struct check *check);
void check_page_size(struct check *check);
void check_soname(struct check *check);

#endif
