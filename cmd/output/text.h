/*
 * Aligned text. The first rows are held and measured; the rest stream out with the same widths,
 * which grow if they must. So a short table is exact and a long table takes no memory.
 */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "output/table.h"

void hold_row(struct table *table, const struct cell *cells);
bool holds_enough(const struct table *table);
/* Settles the widths, and writes the titles and the rows. */
void write_held_rows(struct table *table);

#endif
