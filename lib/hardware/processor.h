/* The x86-64 level that a file's code needs, as against the level that its notes claim. */
#ifndef HARDWARE_PROCESSOR_H
#define HARDWARE_PROCESSOR_H

#include "elf/object.h"
#include "hardware/decoder.h"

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

struct code_reader {
    struct object *object;
    struct arena *arena;
    struct decoder decoder;
};

/* processor.c */
struct processor_needs {
    unsigned by_note, by_go; /* levels, or 0 */
    struct level_need on_every_path, by_most_functions;
};

/* `init` is the function by which a host starts a module, or NULL. Without Zydis, no code is read.
 */
bool read_processor_needs(struct object *object, const char *init, struct arena *arena,
                          struct processor_needs *needs, struct eltool_error *error);
/* By the bytes of XGETBV, without which no code can know that AVX may be used. */
bool chooses_at_run_time(const struct object *object);
unsigned highest_level(const struct processor_needs *needs);
const char *level_name(unsigned level);
/* Such as "vpaddd in scale", or with the address where the function has no name. */
const char *instruction_in_words(struct object *object, const struct level_need *need,
                                 struct arena *arena);

/* instructions.c. False if the bytes are no instruction. */
bool decode_at(const struct code_reader *reader, struct span code,
               ZydisDecodedInstruction *instruction);
unsigned level_of(const ZydisDecodedInstruction *instruction);
struct level_need need_of(const struct code_reader *reader,
                          const ZydisDecodedInstruction *instruction, uint64_t address);

/* every_path.c. What runs before main can choose, or before dlopen returns. */
bool find_need_on_every_path(struct code_reader *reader, const char *init, struct level_need *need,
                             struct eltool_error *error);
/* vector_share.c. With AVX on, a compiler writes all vector code as VEX. */
struct level_need need_by_most_functions(struct code_reader *reader);

#endif
