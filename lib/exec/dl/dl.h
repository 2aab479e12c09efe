/* The functions that a copy gets in place of libc's, which do not know the copies. */
#ifndef EXEC_DL_DL_H
#define EXEC_DL_DL_H

#include <dlfcn.h>

#include "exec/exec.h"

/* interpose.c. NULL if the name has no interposer. */
void *interposer_for(struct eltool_copy *copy, const char *name);

/* dlopen.c */
void *dlopen_in_group(struct eltool_copy *caller, const char *name, int flags);
int dlclose_in_group(void *handle);

/* dlsym.c */
void *dlsym_in_group(struct eltool_copy *caller, void *handle, const char *name);
void *dlvsym_in_group(struct eltool_copy *caller, void *handle, const char *name,
                      const char *version);

/* dlinfo.c */
int dladdr_in_group(const void *address, Dl_info *info);
int dladdr1_in_group(const void *address, Dl_info *info, void **extra, int flags);
int dlinfo_in_group(void *handle, int request, void *answer);

/* dlerror.c */
/* Forgets the system's error too. */
void clear_dlerror(void);
/* Takes the system's error over, so that a call of the system's loader does not clear it. */
void keep_dlerror(void);
/* The path may be NULL. */
void set_dlerror(const char *path, const char *message);
char *dlerror_in_group(void);

#endif
