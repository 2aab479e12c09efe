/* From a profile's name, a platform tag or a wheel's name to what the files are held to. */
#ifndef CHECK_TAGS_H
#define CHECK_TAGS_H

#include "check/check.h"

/* It replaces what was set before. */
bool set_profile(struct eltool_checker *checker, const char *name, struct eltool_error *error);
/* Unless a profile is set. Tags of other systems, and `any`, ask for nothing. */
void hold_to_wheel_name(struct eltool_checker *checker, const char *path);

#endif
