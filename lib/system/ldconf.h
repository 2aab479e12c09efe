/* ld.so.conf. No loader reads the file, but it shows when running ldconfig is the fix. */
#ifndef SYSTEM_LDCONF_H
#define SYSTEM_LDCONF_H

#include "system/loader.h"

/* The folders that ldconfig would put in the cache, by this machine's names. */
text_list configured_folders(struct loader *loader);
/* The same, read anew. */
text_list read_configured_folders(struct eltool_target *target);

#endif
