/* Looking for what was probably meant by a symbol that nothing defines. */
#ifndef EXPLAIN_TWINS_H
#define EXPLAIN_TWINS_H

#include "process/process.h"

struct absence {
    struct eltool_process *process;
    struct module *user;
    const char *name;
    const struct version *version; /* may be NULL */
};

struct explanation {
    const char *clause; /* goes on from "which"; NULL if nothing was found */
    const char *advice;
    const struct module *culprit; /* the library that has to change, if one does */
};

typedef struct explanation explainer(const struct absence *absence);

/* The same name with another version or linkage, or for the other std::string; or a hidden one. */
explainer find_other_version, find_other_linkage, find_other_string_abi, find_hidden_twin;
/* A library of the user whose exports start as the symbol does. */
explainer find_likely_library;

#endif
