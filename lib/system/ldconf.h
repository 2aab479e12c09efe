/* ld.so.conf. No loader reads it, but it shows when running ldconfig is the mend. */
#ifndef SYSTEM_LDCONF_H
#define SYSTEM_LDCONF_H

#include "system/loader.h"

/* The folders that ldconfig would put in the cache, by this machine's names. */
text_list configured_folders(struct loader *loader);

#endif
