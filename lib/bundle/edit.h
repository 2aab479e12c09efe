/* Setting the search paths of the copies in a relocatable folder, with patchelf. */
#ifndef BUNDLE_EDIT_H
#define BUNDLE_EDIT_H

#include "bundle/bundle.h"

void edit_copies(struct bundle *bundle);

#endif
