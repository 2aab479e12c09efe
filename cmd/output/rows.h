/* Writing one row, in any format. The table must have its layout. */
#ifndef OUTPUT_ROWS_H
#define OUTPUT_ROWS_H

#include "output/table.h"

void write_titles(struct table *table);
void write_row(struct table *table, const struct cell *cells);

#endif
