/* A file of the target, whatever it is called. Nothing here depends on a process. */
#ifndef SYSTEM_BINARY_H
#define SYSTEM_BINARY_H

#include "elf/object.h"

struct binary {
    struct file_id id;
    mode_t mode;
    struct head head;
    struct object *object;
    const char *rejection, *advice; /* why there is no object, in words that follow its name */
    struct references *references;  /* filled in on demand */
};

/* The error lacks the advice. Texts go in the arena, and the object must be closed. */
bool read_binary(struct binary *binary, const struct file *file, struct arena *arena,
                 struct eltool_error *error);

#endif
