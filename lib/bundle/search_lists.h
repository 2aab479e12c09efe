/*
 * A library that only the source's cache or LD_LIBRARY_PATH finds must still be found. The source's
 * own cache would tell of all else that is installed there, so the bundle gets one of its own: an
 * ld.so.cache for glibc, and for musl its list of folders.
 */
#ifndef BUNDLE_SEARCH_LISTS_H
#define BUNDLE_SEARCH_LISTS_H

#include "bundle/scenario.h"

/* Says whether the library will be found through the new cache, which names one file alone. */
bool keep_findable(struct bundle *bundle, const struct loader *loader,
                   const struct request *request);
/* Adds those that are needed. */
void make_search_lists(struct bundle *bundle);

#endif
