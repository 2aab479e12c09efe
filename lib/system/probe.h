/* Learning what is at a path of the target. */
#ifndef SYSTEM_PROBE_H
#define SYSTEM_PROBE_H

#include "system/target.h"

/* What opening a path gives. */
struct candidate {
    const char *path; /* a path that the caller can open */
    int failure;      /* an errno value, or 0 if there is a binary */
    struct binary *binary;
    uint64_t steps; /* that finding the file took, whichever process did so */
};

/* False if the machine failed, as against the path: no memory, no descriptors, a bad disk. */
bool target_probe(struct eltool_target *target, const char *path, struct candidate *candidate,
                  struct eltool_error *error);
struct binary *target_known_binary(const struct eltool_target *target, struct file_id id);
/* Absolute and without links, or NULL if the path leads nowhere. */
const char *target_real_path(struct eltool_target *target, const char *path);

/* Both take the target's own name for a file, and give an errno value. */
int target_map(struct eltool_target *target, const char *name, struct span *image);
int target_text(struct eltool_target *target, const char *name, const char **text);

#endif
