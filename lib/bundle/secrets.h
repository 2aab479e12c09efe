/*
 * What a bundle must not give away. A folder is closed if others may not enter it. Programs and
 * libraries are no secrets, wherever and under whatever umask they were built.
 */
#ifndef BUNDLE_SECRETS_H
#define BUNDLE_SECRETS_H

#include "bundle/bundle.h"

/*
 * For a file that lies in a linked folder, or is the target of `link`, which may be NULL. `added`
 * is the real path of what --add named. A refusal comes with a warning.
 */
bool may_copy_unasked(struct bundle *bundle, const struct file *file, const char *link,
                      const char *added);

/* Whether a folder is closed, and holds neither a named program nor the working directory. */
bool is_barrier(struct bundle *bundle, const struct file *folder);
bool lies_behind_barrier(struct bundle *bundle, const char *path);
/* For the copy of what lies behind a barrier. Gives whether others have lost a right. */
bool keep_from_others(struct item *item);
void warn_of_barrier(struct bundle *bundle, const char *path);

#endif
