/* The files and folders of --add, and what their links lead to. */
#ifndef BUNDLE_ADDED_H
#define BUNDLE_ADDED_H

#include "bundle/bundle.h"

void take_added(struct bundle *bundle);

#endif
