/* Loading and unloading copies. The steps are in the order that load.c takes them. */
#ifndef EXEC_COPY_COPY_H
#define EXEC_COPY_COPY_H

#include <dlfcn.h>

#include "exec/exec.h"

/* load.c. As eltool_copy_load. `progress` may be NULL. */
struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *options,
                              volatile struct progress *progress, struct eltool_error *error);

/*
 * Adds a set to the group, and chooses its copies. There are none if the library is to be shared.
 * It has one reference.
 */
struct set *begin_set(struct group *group, struct eltool_plan *plan, int flags,
                      struct eltool_error *error);
/* Does all but construct it. Only shared libraries and resolvers run. */
bool load_set(struct set *set, struct eltool_error *error);
/* Its scope joins the group's global one. */
void make_global(struct eltool_copy *copy);

/* copy_or_share.c. Fills in the set's parts. */
bool choose_copies(struct set *set, struct eltool_error *error);

/* shared_libraries.c */
bool open_shared_libraries(struct set *set, struct eltool_error *error);
void close_shared_libraries(struct set *set);

/* mapping.c */
bool map_copy(struct eltool_copy *copy, struct eltool_error *error);
/* Once its addresses have been written. */
bool allocate_tls(struct eltool_copy *copy, struct eltool_error *error);
/* RELRO. */
bool protect_copy(const struct eltool_copy *copy, struct eltool_error *error);
/* Undoes as much of those as was done. */
void unmap_copy(struct eltool_copy *copy);

/* gdb.c */
/* A debugger is a convenience, so nothing fails for it. */
void show_to_debugger(struct eltool_copy *copy);
void hide_from_debugger(struct eltool_copy *copy);

/* bind.c. Fills in its places. All copies of its set must have been mapped. */
bool bind_imports(struct eltool_copy *copy, library_list scopes, struct eltool_error *error);

/* relocate.c */
bool record_fixups(struct eltool_plan *plan, struct eltool_error *error);

/*
 * These are in their order, and each is for all copies of a set before the next. Between the first
 * two the copies get their TLS, whose image is then relocated. Resolvers may call through any slot.
 */
struct fixups_left {
    bool for_tls, for_resolvers;
};

struct fixups_left write_addresses(struct eltool_copy *copy);
void write_tls(struct eltool_copy *copy);
void write_resolved(struct eltool_copy *copy);

/* registry.c */
/* Listing a copy makes it known to unwinders. */
bool register_copy(struct eltool_copy *copy, struct eltool_error *error);
void unregister_copy(struct eltool_copy *copy);

/* The caller releases it. NULL if the address is in none. */
struct eltool_copy *hold_copy_at(const void *address);
/* These hold nothing, as with the system's loader. */
struct eltool_copy *copy_holding(const void *address);
struct eltool_copy *copy_with_handle(const void *handle);

/* As dl_iterate_phdr, and then the copies. */
int dl_iterate_phdr_in_group(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);
#if __GLIBC_PREREQ(2, 35)
int dl_find_object_in_group(void *address, struct dl_find_object *found);
#endif

/* lifetime.c */
void construct_set(struct set *set);
/* Keeps the other set loaded for as long as the set is. The group must be locked, or be new. */
void add_need_of_set(struct set *set, struct set *other);
/* At the last reference it is destructed and unloaded. */
void release_set(struct set *set);
/* For one that has not been constructed. */
void discard_set(struct set *set);
/* It stays loaded, and so does its group. */
void make_nodelete(struct set *set);

/* Ends a hold. That of a user ends with eltool_copy_unload. */
void release_copy(struct eltool_copy *copy);

/* Runs the destructors that have yet to run, and leaves all mapped. */
void destruct_group(struct group *group);
void discard_group(struct group *group);

#endif
