/* The x86-64 level that a file's code needs, as against the level that its notes claim. */
#ifndef HARDWARE_PROCESSOR_H
#define HARDWARE_PROCESSOR_H

#include "elf/object.h"

/* Imports by which a file asks another library what the processor has. */
#define PROCESSOR_QUERIES                                                                          \
    "*cpuinfo* *cpuid* *cpu_flags* *cpu_features* *cpu_supports* *CpuFlag* *[Hh]as_avx* *HasAVX* " \
    "__cpu_model"

enum {
    BASELINE = 1,
    HIGHEST_LEVEL = 4
};

struct level_need {
    unsigned level;          /* 0 if nothing above the baseline was found */
    const char *instruction; /* such as "vpaddd" */
    uint64_t address;
    const char *start; /* in words: where the paths to the instruction start; or NULL */
};

struct processor_needs {
    unsigned by_note, by_go; /* levels, or 0 */
    struct level_need on_every_path, by_most_functions;
    bool is_code_unread; /* for lack of Zydis, so only the marks count */
};

/* `init` is the function by which a host starts a module, or NULL. */
bool read_processor_needs(struct object *object, const char *init, struct arena *arena,
                          struct processor_needs *needs, struct eltool_error *error);
/* By the bytes of XGETBV, without which no code can know that AVX may be used. */
bool chooses_at_run_time(const struct object *object);
unsigned highest_level(const struct processor_needs *needs);
const char *level_name(unsigned level);
/* Such as "vpaddd in scale", or with the address where the function has no name. */
const char *instruction_in_words(struct object *object, const struct level_need *need,
                                 struct arena *arena);

/* code_reader.c, or without_zydis.c. The part of read_processor_needs that decodes. */
bool read_needs_of_code(struct object *object, const char *init, struct arena *arena,
                        struct processor_needs *needs, struct eltool_error *error);

#endif
