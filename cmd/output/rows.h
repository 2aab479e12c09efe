/* Writing one row, in any format. The table must have its layout. */
#ifndef OUTPUT_ROWS_H
#define OUTPUT_ROWS_H

#include "output/table.h"

void write_titles(struct table *table);
/* False if the row may be wider than its fields. */
bool is_known_to_fit(const struct layout *layout, const struct cell *cells);
void write_row(struct table *table, const struct cell *cells);

#endif
