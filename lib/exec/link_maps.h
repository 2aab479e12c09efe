/* The objects that are in this process, whoever loaded them, and what the system's loader binds. */
#ifndef EXEC_LINK_MAPS_H
#define EXEC_LINK_MAPS_H

#include "exec/exec.h"

/* NULL stands for the program. False if the address is in no object. */
bool find_loaded(const void *address, struct dl_phdr_info *loaded);
/* The load bias of the object that holds the address. False unless the system has loaded one. */
bool find_bias(const void *address, uintptr_t *bias);
/* NULL if the library is not loaded. The handle does not keep the library loaded. */
void *handle_of(const char *name);
/* The libraries that the system's loader has found for a library's DT_NEEDED entries. */
library_list needs_of_handle(struct arena *arena, const void *handle);
/* Opens the object's file, which must not have been replaced. */
struct object *read_loaded(const struct dl_phdr_info *loaded, struct eltool_error *error);
/* Where a relocation would bind in the scope of a dlopen handle. NULL is an answer too. */
bool find_shared(void *handle, const char *name, const char *version, void **address,
                 struct eltool_error *error);
/* Turns the address of a thread-local variable into its module and offset. */
bool find_tls_index(const void *address, struct location *location);
/* Fills in tls_block, if the module's block is at one offset in every thread. */
bool find_static_block(struct location *location);

#endif
