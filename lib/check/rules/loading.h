/* The rules that are the loader's own reasons to stop. */
#ifndef CHECK_RULES_LOADING_H
#define CHECK_RULES_LOADING_H

#include "check/check.h"

void check_missing_libraries(struct check *check);
void check_bad_libraries(struct check *check);
void check_missing_versions(struct check *check);
void check_version_sources(struct check *check);
void check_static_tls(struct check *check);
void check_start_up_problems(struct check *check);

#endif
