/* The entry points by which well-known hosts know their plugins, from conventions.tsv. */
#ifndef PLATFORM_CONVENTIONS_H
#define PLATFORM_CONVENTIONS_H

#include "elf/object.h"

struct convention {
    const char *kind; /* "a Python module" */
    text_list entries, imports;
    bool has_common_entry; /* which others use too */
    const char *host_export;
    bool opens_globally;
    text_list libraries, symbols;
};

typedef LIST(struct convention) convention_list;

convention_list read_conventions(struct arena *arena);

/* Whether the name alone shows that a symbol is the host's. */
bool has_prefix_of(const struct convention *convention, const char *symbol);

/* How a library shows that it follows a convention. */
struct mark {
    const struct convention *convention; /* NULL if it follows none */
    const char *symbol;
    bool is_import;
};

/* The object's hash table must have been read. */
struct mark find_mark(convention_list conventions, struct object *object, const char *file_name,
                      struct arena *arena);

#endif
