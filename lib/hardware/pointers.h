/* Where the pointers in a file's data lead within that file, once the loader has relocated them. */
#ifndef HARDWARE_POINTERS_H
#define HARDWARE_POINTERS_H

#include "elf/object.h"

struct pointer {
    uint64_t place;
    uint64_t target;    /* 0 if that is in another file */
    const char *import; /* the name of what is in another file, or NULL */
};

typedef LIST(struct pointer) pointer_list;

/* Sorts the list by its places, and fills in the rest. The object must be mapped. */
bool follow_pointers(struct object *object, pointer_list pointers, struct eltool_error *error);
/* The same for a slot that a symbol fills. Any other place leads nowhere. */
struct pointer follow_slot(struct object *object, uint64_t place);

#endif
