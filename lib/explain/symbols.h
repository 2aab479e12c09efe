/* Why a symbol is missing. Only a failure pays for this. */
#ifndef EXPLAIN_SYMBOLS_H
#define EXPLAIN_SYMBOLS_H

#include "explain/twins.h"

/* From the libc, or from another copy of a library. It reads no whole table. */
explainer explain_by_libraries;
/* These read whole tables, up to a limit for each process: for the same name, and for one like it.
 */
explainer explain_by_namesakes, explain_by_twins;
/* The last resort: the library that was loaded, and should have had it. */
explainer explain_by_source;

#endif
