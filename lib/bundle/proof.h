/* Modelling the bundle as it will be written, and comparing that with the source. */
#ifndef BUNDLE_PROOF_H
#define BUNDLE_PROOF_H

#include "bundle/bundle.h"

void prove(struct bundle *bundle);

#endif
