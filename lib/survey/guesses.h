/* The calls of dlopen that an object probably makes, or has the C library make. */
#ifndef SURVEY_GUESSES_H
#define SURVEY_GUESSES_H

#include "process/process.h"

struct guess {
    struct module *opener;
    const char *name; /* lasts only until the visitor returns */
    enum eltool_evidence evidence;
    const char *function; /* for which the C library opens it, or NULL */
};

/* The visitor may load the library into the process. */
typedef void guess_visitor(const struct guess *guess, void *data);

void guess_dlopen_calls(struct eltool_process *process, struct module *module, guess_visitor *visit,
                        void *data);

/* ---- libc_parts.c: what the C library opens, for the functions that an object imports ---- */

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
