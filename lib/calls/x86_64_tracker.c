/* What one instruction of x86-64 does to the constants in the registers. */
#include "calls/tracker.h"
#include "hardware/decoder.h"

enum {
    X86_CALLER_SAVED = 0x0fc7
};

/* The 64-bit register that an operand is part of, or NULL. */
static struct constant *x86_register(struct tracker *tracker, const ZydisDecodedOperand *operand)
{
    static const ZydisRegister firsts[] = {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_EAX,
                                           ZYDIS_REGISTER_AX};
    for (size_t i = 0; operand->type == ZYDIS_OPERAND_TYPE_REGISTER && i < COUNT_OF(firsts); i++)
        if (within(operand->reg.value, firsts[i], 16))
            return &tracker->registers[operand->reg.value - firsts[i]];
    return NULL;
}

static struct constant x86_result(struct tracker *tracker, ZydisMnemonic mnemonic,
                                  const ZydisDecodedOperand *operands)
{
    const ZydisDecodedOperand *source = &operands[1];
    const struct constant *from = x86_register(tracker, source);
    bool is_number = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.base == ZYDIS_REGISTER_RIP)
        return known(tracker->address + (uint64_t)source->mem.disp.value);
    if (mnemonic == ZYDIS_MNEMONIC_XOR && from == x86_register(tracker, operands))
        return known(0);
    if (is_number && (mnemonic == ZYDIS_MNEMONIC_MOV ||
                      (mnemonic == ZYDIS_MNEMONIC_OR && source->imm.value.s == -1)))
        return known(source->imm.value.u);
    return mnemonic == ZYDIS_MNEMONIC_MOV && from ? *from : (struct constant){0};
}

static void follow_instruction(struct tracker *tracker, struct span bytes)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
    if (!ZYAN_SUCCESS(tracker->decoder->zydis.decode_with_operands(
            &tracker->decoder->state, bytes.data, bytes.size, &instruction, operands))) {
        tracker->address++;
        forget(tracker, UINT32_MAX);
        return;
    }
    ZydisMnemonic mnemonic = instruction.mnemonic;
    tracker->address += instruction.length;
    struct constant result = x86_result(tracker, mnemonic, operands);
    for (size_t i = 0; i < instruction.operand_count; i++) {
        struct constant *written = x86_register(tracker, &operands[i]);
        if (written && operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            *written = i ? (struct constant){0} : result;
    }
    if (mnemonic == ZYDIS_MNEMONIC_CALL || mnemonic == ZYDIS_MNEMONIC_JMP ||
        mnemonic == ZYDIS_MNEMONIC_RET)
        forget(tracker, X86_CALLER_SAVED);
}

bool follow_x86_64(struct tracker *tracker, struct span bytes, struct eltool_error *error)
{
    if (!tracker->decoder) {
        if (!(tracker->decoder = arena_new(tracker->arena, struct decoder, 1)))
            return fail_memory(error, tracker->object->path);
        if (!open_decoder(tracker->decoder, error))
            return false;
    }
    follow_instruction(tracker, bytes);
    return true;
}
