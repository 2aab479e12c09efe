/* The first line of a script, as the kernel reads it. */
#ifndef ELF_SCRIPT_H
#define ELF_SCRIPT_H

#include "fs/file.h"

enum {
    LONGEST_INTERPRETER = 253 /* that Linux reads */
};

struct script {
    const char *interpreter; /* NULL if the file is no script */
    const char *argument;    /* all the rest of the line, or NULL */
};

struct script read_script(const struct file *file, struct arena *arena);
/* For `#!/usr/bin/env python3`, the name that env will search for. NULL if that is not plain. */
const char *command_of_env(struct script script, struct arena *arena);

#endif
