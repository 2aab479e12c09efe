/* The value of a setting that takes a list. */
#ifndef BASE_LISTS_H
#define BASE_LISTS_H

#include "base/error.h"

/* Adds the items of the value, without the quotes and brackets around each. */
typedef bool list_splitter(struct arena *arena, const char *value, text_list *items,
                           struct eltool_error *error);

/* For items that never hold a space, such as rules and versions. */
list_splitter split_words;
/* For globs of libraries, whose names may hold spaces. */
list_splitter split_libraries;

#endif
