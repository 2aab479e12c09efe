/* What keeps others from running the files of a tree, although each would load. */
#ifndef CHECK_RULES_PERMISSIONS_H
#define CHECK_RULES_PERMISSIONS_H

#include "check/check.h"

/* For each file that is checked, ELF or not, on any thread. */
void note_program_folder(struct eltool_checker *checker, const char *path);

void check_private_libraries(struct check *check);
void check_program_folders(struct check *check);

#endif
