/*
 * Calls on x86-64. Decoding a whole library takes seconds, so the bytes are first scanned for a
 * displacement that would lead to a wanted address. Only then is the code decoded, from the last
 * known start of an instruction, to see whether those bytes really are an instruction's
 * displacement.
 */
#include "calls/calls.h"
#include "hardware/decoder.h"

enum {
    SHORT_REACH = 129,
    OPCODE_INDIRECT = 0xff,
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4
};

static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};

struct sweep {
    struct call_search *search;
    struct decoder decoder;
    address_list wanted;
    const struct code *code;
    size_t decoded; /* the offset that decoding has reached */
    uint64_t last_start;
    void (*examine)(struct sweep *sweep, size_t offset, const ZydisDecodedInstruction *instruction);
};

/* The slot that an instruction reads through the instruction pointer, or 0. */
static uint64_t slot_of(const struct sweep *sweep, size_t offset,
                        const ZydisDecodedInstruction *instruction)
{
    uint64_t address =
        sweep->code->address + offset + instruction->length + (uint64_t)instruction->raw.disp.value;
    bool relative = instruction->raw.disp.size == 32 && instruction->raw.modrm.mod == 0 &&
                    instruction->raw.modrm.rm == 5;
    return relative && has_address(sweep->search->slots, address) ? address : 0;
}

static bool is_indirect(const ZydisDecodedInstruction *instruction, unsigned kind)
{
    return instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
           instruction->opcode == OPCODE_INDIRECT && instruction->raw.modrm.reg == kind;
}

static bool bytes_at(const struct code *code, size_t offset, const void *bytes, size_t size)
{
    return fits(offset, size, code->bytes.size) && !memcmp(code->bytes.data + offset, bytes, size);
}

/* A stub may start with ENDBR64, and with mold also with a move of its number into r11d. */
static size_t start_of_stub(const struct code *code, size_t offset)
{
    offset -= bytes_at(code, offset - 6, "\x41\xbb", 2) ? 6 : 0;
    return offset -
           (bytes_at(code, offset - sizeof endbr64, endbr64, sizeof endbr64) ? sizeof endbr64 : 0);
}

/* Without section headers, a stub for a GLOB_DAT slot is known by its alignment and its padding. */
static bool is_in_stub(const struct sweep *sweep, size_t offset,
                       const ZydisDecodedInstruction *instruction, uint64_t slot)
{
    const struct code *code = sweep->code;
    size_t start = start_of_stub(code, offset), end = offset + instruction->length;
    if (sweep->search->object->sections.count)
        return code->is_plt;
    if (has_address(sweep->search->plt_slots, slot))
        return true;
    return is_indirect(instruction, INDIRECT_JUMP) && (code->address + start) % 8 == 0 &&
           !function_holding(sweep->search->object->functions, code->address + offset) &&
           (start == offset ? bytes_at(code, end, "\x66\x90", 2)
                            : bytes_at(code, start + 11, "\x0f\x1f\x44\0\0", 5));
}

static void examine_for_stub(struct sweep *sweep, size_t offset,
                             const ZydisDecodedInstruction *instruction)
{
    uint64_t slot = slot_of(sweep, offset, instruction);
    if (slot && is_in_stub(sweep, offset, instruction, slot))
        list_add(sweep->search->arena, &sweep->search->stubs,
                 sweep->code->address + start_of_stub(sweep->code, offset));
}

static void examine_for_site(struct sweep *sweep, size_t offset,
                             const ZydisDecodedInstruction *instruction)
{
    struct call_search *search = sweep->search;
    uint64_t address = sweep->code->address + offset, slot = slot_of(sweep, offset, instruction);
    struct site *site = NULL;
    if (slot && is_in_stub(sweep, offset, instruction, slot))
        return;
    if (slot &&
        (is_indirect(instruction, INDIRECT_CALL) || is_indirect(instruction, INDIRECT_JUMP))) {
        site = add_site(search, ELTOOL_GOT_CALL, address);
        site->public.tail = is_indirect(instruction, INDIRECT_JUMP);
    } else if (slot) {
        search->result.address_uses++;
    } else if (instruction->raw.imm[0].is_relative && !sweep->code->is_plt) {
        bool call = instruction->mnemonic == ZYDIS_MNEMONIC_CALL;
        site = add_branch(search, address,
                          address + instruction->length + instruction->raw.imm[0].value.u, !call,
                          !call && instruction->mnemonic != ZYDIS_MNEMONIC_JMP);
    }
    if (site) {
        site->size = instruction->length;
        site->displacement_size = slot ? 4 : instruction->raw.imm[0].size / 8U;
    }
}

/* Decodes up to and including the instruction that holds this offset. */
static void decode_through(struct sweep *sweep, size_t offset)
{
    const struct code *code = sweep->code;
    uint64_t start = last_up_to(sweep->search->starts, code->address + offset);
    /* A start within the last instruction shows that decoding had gone astray. */
    if (start >= code->address && start > sweep->last_start)
        sweep->decoded = start - code->address;
    sweep->last_start = start;
    while (sweep->decoded <= offset) {
        ZydisDecodedInstruction instruction;
        size_t at = sweep->decoded;
        bool valid = ZYAN_SUCCESS(sweep->decoder.zydis.decode(&sweep->decoder.state, NULL,
                                                              code->bytes.data + at,
                                                              code->bytes.size - at, &instruction));
        sweep->decoded += valid ? instruction.length : 1U;
        if (valid && sweep->decoded > offset)
            sweep->examine(sweep, at, &instruction);
    }
}

static void sweep_code(struct sweep *sweep, const struct code *code)
{
    address_list wanted = sweep->wanted;
    uint64_t lowest = wanted.items[0], range = wanted.items[wanted.count - 1] - lowest;
    uint64_t next_check = 0, near_until = 0;
    sweep->code = code;
    sweep->decoded = sweep->last_start = 0;
    for (size_t offset = 0; offset < code->bytes.size; offset++) {
        uint64_t address = code->address + offset, target = 0;
        if (code->bytes.size - offset >= 4)
            target = address + 4 + (uint64_t)(int32_t)load32(code->bytes.data + offset, false);
        /* A short jump has one byte of displacement, so all that is near a wanted address is
         * decoded. */
        if (address >= next_check) {
            near_until = last_up_to(wanted, address + 2 * SHORT_REACH) + SHORT_REACH;
            next_check = address + SHORT_REACH;
        }
        if (address < near_until || (target - lowest <= range && has_address(wanted, target)))
            decode_through(sweep, offset);
    }
}

static void want(struct sweep *sweep, address_list addresses)
{
    list_each (address, addresses)
        list_add(sweep->search->arena, &sweep->wanted, *address);
    sort_addresses(sweep->wanted);
}

static void sweep_all(struct sweep *sweep, bool only_plt)
{
    list_each (code, sweep->search->code)
        if (sweep->wanted.count && (code->is_plt || !only_plt))
            sweep_code(sweep, code);
}

bool decode_x86_64(struct call_search *search, struct eltool_error *error)
{
    struct sweep sweep = {.search = search, .examine = examine_for_stub};
    if (!open_decoder(&sweep.decoder, error))
        return false;
    sweep.decoder.zydis.enable_mode(&sweep.decoder.state, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    want(&sweep, search->slots);
    sweep_all(&sweep, search->object->sections.count);
    sort_addresses(search->stubs);
    want(&sweep, search->stubs);
    want(&sweep, search->definitions);
    want(&sweep, search->clones);
    sweep.examine = examine_for_site;
    sweep_all(&sweep, false);
    return true;
}
