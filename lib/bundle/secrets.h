/* What a link must not bring into a bundle. */
#ifndef BUNDLE_SECRETS_H
#define BUNDLE_SECRETS_H

#include "bundle/bundle.h"

/* If not, there is a warning. */
bool may_copy_unasked(struct bundle *bundle, const struct file *file);

#endif
