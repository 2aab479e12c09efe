/* A baseline that `eltool symbols` wrote as TSV or JSON. */
#ifndef CHECK_BASELINE_LISTING_H
#define CHECK_BASELINE_LISTING_H

#include "base/error.h"

struct listed_symbol {
    const char *file; /* the listing's own path, if it names no files */
    size_t line;
    struct eltool_symbol symbol;
};

typedef LIST(struct listed_symbol) listed_symbols;

bool read_listing(struct arena *arena, const char *text, const char *path, listed_symbols *rows,
                  struct eltool_error *error);

#endif
