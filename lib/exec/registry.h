/* The copies that are loaded, and stand-ins for the functions that tell of loaded objects. */
#ifndef EXEC_REGISTRY_H
#define EXEC_REGISTRY_H

#include <dlfcn.h>

#include "exec/exec.h"

/* Listing a copy makes it known to unwinders. */
bool list_copy(struct eltool_copy *copy, struct eltool_error *error);
void unlist_copy(struct eltool_copy *copy);

/* The caller releases it. NULL if the address is in none. */
struct eltool_copy *hold_copy_at(const void *address);
/* These hold nothing, as with the system's loader. */
struct eltool_copy *copy_holding(const void *address);
struct eltool_copy *copy_with_handle(const void *handle);

/* As dl_iterate_phdr, and then the copies. */
int iterate_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);
#if __GLIBC_PREREQ(2, 35)
int find_object(void *address, struct dl_find_object *found);
#endif

#endif
