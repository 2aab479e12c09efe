/* Whether a program or a plugin loads at the source, with what may go into the bundle. */
#ifndef BUNDLE_JUDGE_H
#define BUNDLE_JUDGE_H

#include "bundle/selection.h"

enum {
    MOST_SYMBOLS_NAMED = 6 /* in one note */
};

/* Whether nothing stops the last load of the process. Damage makes the process fail. */
bool last_load_works(struct selection *selection);
/* The same, with a note of that kind for each thing that does. */
bool judge_last_load(struct selection *selection, enum eltool_bundle_note_kind kind);
/* For a program that starts: a fault for the symbols that it will stop at. */
void judge_symbols(struct selection *selection);

#endif
