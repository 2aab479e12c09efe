/* NVIDIA's GPUs and drivers, and which code each of them runs. */
#ifndef HARDWARE_GPUS_H
#define HARDWARE_GPUS_H

#include "base/error.h"

/* A capability of 8.6 and PTX 8.6 are both 86. CUDA 12.4 is 124. */
struct gpu {
    unsigned capability;
    bool is_tegra;
    const char *examples; /* or NULL */
    text_list names;      /* globs */
};

struct driver {
    unsigned branch, toolkit, ptx;
};

struct nvidia_table {
    LIST(struct gpu) gpus;
    LIST(struct driver) drivers;
};

typedef LIST(unsigned) capability_list;

struct nvidia_table read_nvidia_table(struct arena *arena);
/* These two read what users type, and leave the result as it was if they fail. */
bool read_gpus(struct arena *arena, const char *text, capability_list *gpus,
               struct eltool_error *error);
bool read_driver_branch(const char *text, unsigned *branch, struct eltool_error *error);

/* The oldest branch that does; 0 if any will, and above the table's last if none of those will. */
unsigned driver_for_ptx(const struct nvidia_table *table, unsigned version);
unsigned driver_for_runtime(const struct nvidia_table *table, unsigned major);
/* Such as "8.6 (A10, A40, RTX 30)". */
const char *gpu_in_words(const struct nvidia_table *table, unsigned capability,
                         struct arena *arena);

/* One way in which a file has its kernels. */
struct gpu_build {
    bool is_ptx;
    unsigned capability;
    char suffix;     /* a, f or NUL */
    unsigned driver; /* the oldest that can read the code, or 0 */
};

typedef LIST(struct gpu_build) build_list;

/* Of those that run on the GPU, the build that asks least of the driver, and then the closest; or
 * NULL. */
const struct gpu_build *build_for(const struct nvidia_table *table, build_list builds,
                                  unsigned capability);
/* Such as sm_90a or compute_80. */
const char *build_name(const struct gpu_build *build, struct arena *arena);
/* For qsort. The driver does not count. */
int compare_builds(const void *left, const void *right);
/* Keeps the list sorted, with the oldest driver for each build. */
void add_build(struct arena *arena, build_list *builds, struct gpu_build build);

#endif
