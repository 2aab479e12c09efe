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

#endif
