/*
 * The constants that a call is given, such as a name for dlsym. The code is followed in a straight
 * line from the start of the calling function. A value that passes through memory is lost.
 */
#include "calls/calls.h"
#include "hardware/decoder.h"

enum {
    REGISTER_COUNT = 32,
    X86_RDX = 2,
    X86_RSI = 6,
    X86_RDI = 7,
    X86_CALLER_SAVED = 0x0fc7,
    AARCH64_CALLER_SAVED = 0x7ffff
};

struct tracker {
    const struct object *object;
    struct decoder decoder;
    uint64_t address; /* of the next instruction */
    struct constant registers[REGISTER_COUNT];
};

static struct constant known(uint64_t value)
{
    return (struct constant){true, value};
}

static void forget(struct tracker *tracker, uint32_t mask)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        tracker->registers[i].is_known &= !(mask >> i & 1);
}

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

static void follow_x86_64(struct tracker *tracker, struct span bytes)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
    if (!ZYAN_SUCCESS(tracker->decoder.zydis.decode_with_operands(
            &tracker->decoder.state, bytes.data, bytes.size, &instruction, operands))) {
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

static struct constant aarch64_result(const struct tracker *tracker, uint32_t word)
{
    struct constant base = tracker->registers[word >> 5 & 31];
    uint64_t distance = signed_field(word, 5, 19) << 2 | (word >> 29 & 3);
    if ((word & 0x9f000000) == 0x90000000) /* ADRP */
        return known(round_down(tracker->address, 4096) + (distance << 12));
    if ((word & 0x9f000000) == 0x10000000) /* ADR */
        return known(tracker->address + distance);
    if ((word & 0xffc00000) == 0x91000000) /* ADD of a number */
        return (struct constant){base.is_known, base.value + (word >> 10 & 0xfff)};
    if ((word & 0x7fe00000) == 0x52800000) /* MOVZ */
        return known(word >> 5 & 0xffff);
    if ((word & 0xffe00000) == 0x92800000) /* MOVN */
        return known(~(uint64_t)(word >> 5 & 0xffff));
    if ((word & 0xffffffe0) == 0xaa1f03e0) /* MOV from the zero register */
        return known(0);
    if ((word & 0xffe0ffe0) == 0xaa0003e0) /* MOV between registers */
        return tracker->registers[word >> 16 & 31];
    return (struct constant){0};
}

static void follow_aarch64(struct tracker *tracker, struct span bytes)
{
    uint32_t word = bytes.size < 4 ? 0 : aarch64_word(bytes.data);
    uint32_t written = aarch64_written(word);
    struct constant result = aarch64_result(tracker, word);
    forget(tracker, written);
    if (written && (word & 31) != 31)
        tracker->registers[word & 31] = result;
    if ((word & 0x7c000000) == 0x14000000 || (word & 0xfe000000) == 0xd6000000) /* B, BR, kin */
        forget(tracker, AARCH64_CALLER_SAVED);
    tracker->address += 4;
}

/* The sites are sorted, so no instruction is followed twice. */
static void follow_to(struct tracker *tracker, uint64_t start, uint64_t end, bool x86)
{
    if (start > tracker->address) {
        tracker->address = start;
        forget(tracker, UINT32_MAX);
    }
    while (tracker->address < end) {
        struct span bytes = object_bytes_at(tracker->object, tracker->address);
        if (!bytes.size)
            break;
        (x86 ? follow_x86_64 : follow_aarch64)(tracker, bytes);
    }
}

bool find_arguments(struct call_search *search, struct eltool_error *error)
{
    enum {
        FURTHEST_START = 65536
    };
    struct tracker tracker = {.object = search->object};
    bool x86 = search->object->header.e_machine == EM_X86_64;
    list_each (site, search->sites) {
        uint64_t address = site->public.address, start = last_up_to(search->starts, address);
        if (!is_instruction(site->public.kind) || !start || address - start > FURTHEST_START)
            continue;
        if (x86 && !tracker.decoder.zydis.init && !open_decoder(&tracker.decoder, error))
            return false;
        follow_to(&tracker, start, address, x86);
        if (tracker.address != address)
            continue;
        site->arguments[0] = tracker.registers[x86 ? X86_RDI : 0];
        site->arguments[1] = tracker.registers[x86 ? X86_RSI : 1];
        site->arguments[2] = tracker.registers[x86 ? X86_RDX : 2];
    }
    return true;
}
