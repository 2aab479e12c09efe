/* The GPU code that nvcc embeds in a file, and what that asks of a GPU and its driver. */
#ifndef HARDWARE_FATBIN_H
#define HARDWARE_FATBIN_H

#include "elf/object.h"
#include "hardware/gpus.h"

/* fatbin.c. Reads the headers of the entries, and of their code no more than shows a kernel. */
bool each_gpu_code(struct object *object, eltool_gpu_code_visitor *visit, void *data,
                   struct eltool_error *error);

/* cuda_needs.c */
struct cuda_needs {
    build_list builds; /* that have kernels */
    unsigned runtime; /* the major release of the CUDA runtime that the file holds or needs; or 0 */
    bool holds_runtime;
};

bool read_cuda_needs(struct object *object, const struct nvidia_table *table, struct arena *arena,
                     struct cuda_needs *needs, struct eltool_error *error);
/* For the runtime and at least one build; or 0. */
unsigned oldest_driver(const struct nvidia_table *table, const struct cuda_needs *needs);

#endif
