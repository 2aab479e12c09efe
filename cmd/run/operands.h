/* The files and folders that the user names, and the files in those folders. */
#ifndef RUN_OPERANDS_H
#define RUN_OPERANDS_H

#include "run/command.h"

struct input {
    const char *path;
    bool walked;                /* found in a folder, not named */
    int failure;                /* the errno value of what could not be read */
    struct eltool_error *error; /* why a package could not be */
};

struct operands {
    struct input *items;
    size_t count;
    bool many; /* text then says which file it is about */
};

/* From the command line and --files-from. */
struct operands gather_operands(struct eltool_target *target);
void release_operands(struct operands *operands);

/*
 * Hands on the files in batches, so that work on them can begin at once. A batch may be empty, and
 * exactly one is the last. The taker frees the paths and errors. `many` is settled before the
 * first.
 */
typedef void input_taker(const struct input *batch, size_t count, bool last);
void walk_operands(struct eltool_target *target, struct operands *operands, input_taker *take);

#endif
