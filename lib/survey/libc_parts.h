/* What the C library opens at run time, for the functions that an object imports. */
#ifndef SURVEY_LIBC_PARTS_H
#define SURVEY_LIBC_PARTS_H

#include "process/process.h"

struct libc_part {
    const char *name;      /* as dlopen gets it */
    struct module *opener; /* the library that has the function */
    const char *function;
    bool is_often_absent; /* a stock configuration names the part, installed or not */
};

typedef LIST(struct libc_part) libc_part_list;

/* A part may be listed more than once. The scopes must be open. */
libc_part_list libc_parts_for(struct eltool_process *process, struct module *user);

/* The files that tell the C library of those parts, with the functions that read the files. */
libc_part_list libc_settings_for(struct eltool_process *process, struct module *user);

#endif
