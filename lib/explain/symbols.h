/* Why a symbol is missing. Only a failure pays for this. */
#ifndef EXPLAIN_SYMBOLS_H
#define EXPLAIN_SYMBOLS_H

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
    const struct module *culprit; /* the library that has to change, or NULL */
};

typedef struct explanation explainer(const struct absence *absence);

/* From the libc, or from another copy of a library. No whole table is read. */
explainer explain_by_libraries;
/* Both read whole tables, up to a limit for each process: for the same or a similar name. */
explainer explain_by_namesakes, explain_by_twins;
/* The last resort: the library that was loaded, and should have had the symbol. */
explainer explain_by_source;

/* twins.c */
/* The same name with another version or linkage, for the other std::string, or hidden. */
explainer find_other_version, find_other_linkage, find_other_string_abi, find_hidden_twin;
/* A library of the user whose exports start as the symbol does. */
explainer find_likely_library;

#endif
