/* What running ldconfig would do for a target that has something laid over it. */
#ifndef SYSTEM_LDCONFIG_H
#define SYSTEM_LDCONFIG_H

#include "system/loader.h"

/* Whether ldconfig looks at a file of this name. */
bool is_cached_by_name(const char *name);
/* The folders that a new cache would list libraries of, in their order. */
folder_list cached_folders(struct loader *loader);

#endif
