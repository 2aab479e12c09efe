/*
 * Aligned text. The rows are held until the widths of the columns are known. A long listing that
 * can be repeated is measured in a first pass instead, and so takes no memory.
 */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "output/table.h"

void hold_row(struct table *table, const struct cell *cells);
bool holds_enough(const struct table *table);
void measure_row(struct table *table, const struct cell *cells);
void measure_held_rows(struct table *table);
/* With the titles. */
void write_held_rows(struct table *table);

#endif
