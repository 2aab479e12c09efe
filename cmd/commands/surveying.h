/* What check and roles share: a checker, and a pass over the files with it. */
#ifndef COMMANDS_SURVEYING_H
#define COMMANDS_SURVEYING_H

#include "commands/commands.h"

extern struct eltool_checker *checker;

/* These exit if they fail. */
void open_checker(void);
void set_or_exit(const char *setting, const char *value);

/* The function of the view. */
void check_file(struct job *job);
/* Runs the jobs. If any file was answered for, the outcome has a target. */
struct outcome survey_files(void);

#endif
