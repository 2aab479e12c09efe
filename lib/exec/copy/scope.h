/* Which libraries a copy sees, in what order, and looking a name up in the copies among them. */
#ifndef EXEC_COPY_SCOPE_H
#define EXEC_COPY_SCOPE_H

#include "exec/exec.h"

/* The copy and all that it needs, breadth first. */
library_list local_scope_of(struct arena *arena, struct eltool_copy *copy);
/* The length of the list, if the copy is not there. */
size_t position_in(library_list libraries, const struct eltool_copy *copy);
/*
 * dlsym on a handle also searches what that library needs. This says whether the address from dlsym
 * is in another shared library of the scope, which has to wait for its own turn. Such an address is
 * still the last resort, for the library's own resolver may have chosen it.
 */
bool is_from_other_library(library_list scope, const void *handle, const void *address);

/* The first copy, the copies ahead, the global scope, and the scope of `root`, if not NULL. */
library_list search_order(struct arena *arena, const struct group *group,
                          const struct eltool_copy *root);
/* The search order of the copy's set, and then the scope of each later copy that needs the copy. */
library_list present_scopes(struct arena *arena, const struct eltool_copy *copy);
library_list scopes_ahead(struct arena *arena, const struct group *group);
/* The copies ahead, and then every copy of the group in the order of loading. */
library_list all_visible(struct arena *arena, const struct group *group);

bool copy_has_name(const struct eltool_copy *copy, const char *name);
/* Both give NULL if there is no such copy. */
struct eltool_copy *copy_named(library_list libraries, const char *name);
struct eltool_copy *copy_of_file(library_list libraries, struct file_id id);

struct found_symbol {
    struct eltool_copy *copy; /* NULL if no copy defines the symbol */
    const Elf64_Sym *symbol;
};

struct found_symbol find_in_copies(library_list libraries, struct query query);

/* As dlsym, for NAME or NAME@VERSION. */
bool find_export(struct eltool_plan *plan, const char *name, const Elf64_Sym **symbol,
                 struct eltool_error *error);
/* For the calling thread, and after any resolver. */
void *address_in(struct eltool_copy *copy, const Elf64_Sym *symbol);

#endif
