/* Among an object's constants: the libraries that it may hand to dlopen, and other paths. */
#ifndef ELF_MENTIONS_H
#define ELF_MENTIONS_H

#include "elf/object.h"

struct mention {
    const char *path; /* may be a pattern for printf, such as %s/lib/libjvm.so */
    const char *name; /* the end of the path */
    bool is_whole;    /* or else the path ends a longer text, such as a message */
};

typedef LIST(struct mention *) mention_list;

/* Each path once. The list and its texts go in the arena. */
bool read_mentions(struct object *object, struct arena *arena, mention_list *mentions,
                   struct eltool_error *error);
/* Those that are absolute, or that start with a folder of a prefix, as share/git-core does. */
bool read_paths_named(struct object *object, struct arena *arena, text_list *paths,
                      struct eltool_error *error);

#endif
