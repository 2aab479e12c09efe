/* Writing the items as a folder or a tar, which appears whole or not at all. */
#ifndef BUNDLE_OUTPUT_H
#define BUNDLE_OUTPUT_H

#include "bundle/bundle.h"

/* Before the work: refuses an output that is in use, and gives the option its real path. */
bool claim_output(struct bundle *bundle);
void write_output(struct bundle *bundle, item_list items);

#endif
