/* What running ldconfig would do for a target that has something laid over it. */
#ifndef SYSTEM_LDCONFIG_H
#define SYSTEM_LDCONFIG_H

#include "system/loader.h"

/* The folders that a new cache would list libraries of, in their order. */
folder_list cached_folders(struct loader *loader);

#endif
