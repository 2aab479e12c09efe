/* Why a symbol is missing. Only a failure pays for this. */
#ifndef EXPLAIN_SYMBOLS_H
#define EXPLAIN_SYMBOLS_H

#include "explain/twins.h"

/* From the libc, or from another copy of a library. It reads no whole table. */
explainer explain_by_libraries;
/* From the names that are there. It reads whole tables, up to a limit for each process. */
explainer explain_by_twins;
/* The last resort: the library that was loaded, and should have had it. */
explainer explain_by_source;

#endif
