/* What a checker is asked to do. */
#ifndef CHECK_SETTINGS_H
#define CHECK_SETTINGS_H

#include "check/check.h"

/* Brings `is_on` up to date. */
void turn_rules_on(struct eltool_checker *checker);
/* Fails if a rule was enabled by name without the option that it needs. */
bool rules_have_settings(const struct eltool_checker *checker, struct eltool_error *error);

#endif
