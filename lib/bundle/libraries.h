/* Putting the libraries of each scenario into the bundle. */
#ifndef BUNDLE_LIBRARIES_H
#define BUNDLE_LIBRARIES_H

#include "bundle/bundle.h"

void take_libraries(struct bundle *bundle);

#endif
