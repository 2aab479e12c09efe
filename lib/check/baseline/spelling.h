/* Names that a listing spells otherwise than the symbol table does. */
#ifndef CHECK_BASELINE_SPELLING_H
#define CHECK_BASELINE_SPELLING_H

#include "check/baseline/baseline.h"

/*
 * Fails, with the listing's line, if an old export is gone whose name seems to have been
 * demangled, quoted or escaped. `new` holds the exports of the file that is checked.
 */
bool is_spelled_as_linked(struct check *check, const struct old_file *old, export_list new);

#endif
