/* The x86-64 level of one instruction. */
#include "hardware/code_reader.h"

bool decode_at(const struct code_reader *reader, struct span code,
               ZydisDecodedInstruction *instruction)
{
    return code.size && ZYAN_SUCCESS(reader->decoder.zydis.decode(
                            &reader->decoder.state, NULL, code.data, code.size, instruction));
}

/*
 * SSE3 counts as the baseline: conda-forge builds for it, and no processor in use lacks it. TZCNT
 * and LZCNT do too, since older processors run them as BSF and BSR.
 */
unsigned level_of(const ZydisDecodedInstruction *instruction)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B)
        return 2;
    switch (instruction->meta.isa_ext) {
    case ZYDIS_ISA_EXT_AVX512EVEX:
    case ZYDIS_ISA_EXT_AVX512VEX:
        return 4;
    case ZYDIS_ISA_EXT_MOVBE:
        return 3;
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_SSE4:
        return 2;
    default:
        return instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX  ? 4
               : instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? 3
                                                                         : BASELINE;
    }
}

struct level_need need_of(const struct code_reader *reader,
                          const ZydisDecodedInstruction *instruction, uint64_t address)
{
    return (struct level_need){level_of(instruction),
                               reader->decoder.zydis.mnemonic_name(instruction->mnemonic),
                               .address = address};
}
