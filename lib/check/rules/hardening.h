/* Rules about what the file does to make an exploit harder. */
#ifndef CHECK_RULES_HARDENING_H
#define CHECK_RULES_HARDENING_H

#include "check/check.h"

void check_executable_stack(struct check *check);
void check_text_relocations(struct check *check);
void check_writable_code(struct check *check);
void check_pie(struct check *check);
void check_relro(struct check *check);
void check_bind_now(struct check *check);
void check_branch_protection(struct check *check);

#endif
