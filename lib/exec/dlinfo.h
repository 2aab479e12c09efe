/* dladdr and dlinfo for a copy. They know the copies of all groups. */
#ifndef EXEC_DLINFO_H
#define EXEC_DLINFO_H

#include <dlfcn.h>

int dladdr_in_group(const void *address, Dl_info *info);
int dladdr1_in_group(const void *address, Dl_info *info, void **extra, int flags);
int dlinfo_in_group(void *handle, int request, void *answer);

#endif
