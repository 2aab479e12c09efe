/* Loading and unloading copies. */
#ifndef EXEC_COPY_COPY_H
#define EXEC_COPY_COPY_H

#include <dlfcn.h>

#include "exec/exec.h"
#include "exec/newer_glibc.h"

static inline bool binds_lazily(const struct set *set, const struct object *object)
{
    return (set->flags & RTLD_BINDING_MASK) == RTLD_LAZY && !object_binds_now(object);
}

/* load.c. As eltool_copy_load. `progress` may be NULL. */
struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *options,
                              volatile struct progress *progress, struct eltool_error *error);

/*
 * Adds a set to the group, and chooses its copies. A library that is to be shared gives a set
 * without copies. The set has one reference.
 */
struct set *begin_set(struct group *group, struct eltool_plan *plan, int flags,
                      struct eltool_error *error);
/* Does all but run the set's constructors. Only shared libraries and resolvers run. */
bool load_set(struct set *set, struct eltool_error *error);
/* The copy's scope joins the group's global scope. */
void make_global(struct eltool_copy *copy);

/* copy_or_share.c. Fills in the set's parts. */
bool choose_copies(struct set *set, struct eltool_error *error);

/* shared_libraries.c */
bool open_shared_libraries(struct set *set, struct eltool_error *error);
/* Keeps a shared library that another set has opened for as long as this set is loaded. */
void borrow_shared_library(struct set *set, void *handle);
void close_shared_libraries(struct set *set);

/* mapping.c */
bool map_copy(struct eltool_copy *copy, struct eltool_error *error);
/* Follows write_addresses. */
bool allocate_tls(struct eltool_copy *copy, struct eltool_error *error);
/* RELRO. */
bool protect_copy(const struct eltool_copy *copy, struct eltool_error *error);
/* Works for a copy that is only partly loaded, too. */
void unmap_copy(struct eltool_copy *copy);

/* gdb.c */
/* Whether gdb is attached, or the user means to attach it. */
bool is_debugged(void);
/* Follows allocate_tls. A debugger is a convenience, so these functions report no failure. */
void show_to_debugger(struct set *set);
void hide_from_debugger(struct eltool_copy *copy);

/* bind.c */
/* Fills in the copy's locations. All copies of its set must have been mapped. */
bool bind_imports(struct eltool_copy *copy, library_list scopes, struct eltool_error *error);
/* In the scopes that the copy has by now. The location stays zero if there is no definition. */
bool bind_late(struct eltool_copy *copy, const struct import *import, struct location *location,
               struct eltool_error *error);

/* lazy_binding.c. Gives each import a stub for its location. */
bool make_lazy_stubs(struct eltool_copy *copy, import_list imports, struct eltool_error *error);

/* relocate.c */
bool record_fixups(struct eltool_plan *plan, struct eltool_error *error);

/*
 * The three passes run in this order, each over all copies of a set. Between the first two the
 * copies get their TLS, whose image is then relocated. Resolvers may call through any slot.
 */
struct fixups_left {
    bool for_tls, for_resolvers;
};

struct fixups_left write_addresses(struct eltool_copy *copy);
void write_tls(struct eltool_copy *copy);
void write_resolved(struct eltool_copy *copy);

/* registry.c */
/* Registering a copy makes it known to unwinders. */
bool register_copy(struct eltool_copy *copy, struct eltool_error *error);
void unregister_copy(struct eltool_copy *copy);

/* The caller releases the copy. NULL if the address is in no copy. */
struct eltool_copy *hold_copy_at(const void *address);
/* Both lookups take no hold, as with the system's loader. */
struct eltool_copy *copy_holding(const void *address);
struct eltool_copy *copy_with_handle(const void *handle);

/* As dl_iterate_phdr, and then the copies. */
int dl_iterate_phdr_in_group(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);
int dl_find_object_in_group(void *address, struct dl_find_object *found);

/* lifetime.c */
void construct_set(struct set *set);
/* The other set stays as long as the set. Needs the loader's lock, unless the group is new. */
void add_need_of_set(struct set *set, struct set *other);
/* At the last reference the set is destructed and unloaded. */
void release_set(struct set *set);
/* For a set that has not been constructed. */
void discard_set(struct set *set);
/* The set stays loaded, and so does its group. */
void make_nodelete(struct set *set);

/* Ends a hold. A user's hold ends with eltool_copy_unload. */
void release_copy(struct eltool_copy *copy);

/* Runs the destructors that have yet to run, and leaves the copies mapped. */
void destruct_group(struct group *group);
void discard_group(struct group *group);

#endif
