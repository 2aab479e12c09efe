/* Decoding a file's code, for the x86-64 level that the code needs. */
#ifndef HARDWARE_CODE_READER_H
#define HARDWARE_CODE_READER_H

#include "hardware/decoder.h"
#include "hardware/processor.h"

struct code_reader {
    struct object *object;
    struct arena *arena;
    struct decoder decoder;
};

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
