/* What running ldconfig would do for a target that has something laid over it. */
#ifndef SYSTEM_LDCONFIG_H
#define SYSTEM_LDCONFIG_H

#include "system/loader.h"

/* Whether ldconfig looks at a file of this name. */
bool is_cached_by_name(const char *name);
/* The folders that a new cache would list libraries of, in their order. */
folder_list cached_folders(struct loader *loader);

/* Each new library in a folder that ldconfig looks at gets a link for its SONAME. */
bool link_sonames(struct eltool_target *target, struct eltool_error *error);

/* ldconf.c. The folders that ldconfig would put in the cache, by this machine's names. */
text_list configured_folders(struct loader *loader);
/* The same, read anew. */
text_list read_configured_folders(struct eltool_target *target);

#endif
