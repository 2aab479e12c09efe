/*
 * Calls on AArch64. A slot is reached in steps: ADRP gives a register its page, LDR loads it, and
 * BR or BLR jumps. So the sweep follows what each register holds, in straight lines.
 */
#include "calls/calls.h"

enum {
    INSTRUCTION_SIZE = 4,
    FIRST_SAVED_REGISTER = 19,
    PLT_REGISTER = 17
};

#define BTI_C 0xd503245fU

struct holding {
    uint64_t page, slot;
    uint64_t since; /* the ADRP that the value stems from */
};

struct sweep {
    struct call_search *search;
    const struct code *code;
    bool for_stubs;
    struct holding registers[32];
};

uint64_t signed_field(uint32_t word, unsigned low, unsigned bits)
{
    uint64_t value = word >> low & ((1U << bits) - 1), sign = UINT64_C(1) << (bits - 1);
    return (value ^ sign) - sign;
}

/* Instructions are little-endian, whatever the data is. */
uint32_t aarch64_word(const unsigned char *bytes)
{
    return load32(bytes, __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__);
}

static uint32_t word_at(const struct code *code, uint64_t address)
{
    return aarch64_word(code->bytes.data + (address - code->address));
}

/* An integer load or arithmetic overwrites its result, and LDP a second register. */
uint32_t aarch64_written(uint32_t word)
{
    bool memory = (word & 0x0a000000) == 0x08000000, vector = word >> 26 & 1;
    bool writes = memory ? !vector && (word >> 22 & 3) && (word & 0x3a400000) != 0x28000000
                         : (word & 0x0e000000) != 0x0e000000 && (word & 0x1c000000) != 0x14000000;
    bool is_pair = (word & 0x3a000000) == 0x28000000;
    return writes ? 1U << (word & 31) | (uint32_t)is_pair << (word >> 10 & 31) : 0;
}

static void branch_through(struct sweep *sweep, uint64_t address, unsigned number, bool tail)
{
    struct call_search *search = sweep->search;
    const struct code *code = sweep->code;
    const struct holding *held = &sweep->registers[number];
    bool stub = search->object->sections.count
                    ? code->is_plt
                    : number == PLT_REGISTER && has_address(search->plt_slots, held->slot);
    if (held->slot && stub && sweep->for_stubs) {
        bool marked =
            held->since > code->address && word_at(code, held->since - INSTRUCTION_SIZE) == BTI_C;
        list_add(search->arena, &search->stubs, held->since - (marked ? INSTRUCTION_SIZE : 0));
    } else if (held->slot && !stub && !sweep->for_stubs) {
        add_site(search, ELTOOL_GOT_CALL, address)->public.tail = tail;
    }
}

static void forget(struct sweep *sweep, unsigned count)
{
    memset(sweep->registers, 0, count * sizeof *sweep->registers);
}

static bool follow_branch(struct sweep *sweep, uint64_t address, uint32_t word)
{
    bool links = word >> 31;
    if ((word & 0x7c000000) == 0x14000000) { /* B, BL */
        if (!sweep->for_stubs)
            add_branch(sweep->search, address, address + 4 * signed_field(word, 0, 26), !links,
                       false);
    } else if ((word & 0xffdffc1f) == 0xd61f0000) { /* BR, BLR */
        links = word >> 21 & 1;
        branch_through(sweep, address, word >> 5 & 31, !links);
    } else {
        return (word & 0x1c000000) == 0x14000000; /* the other branches write no register */
    }
    forget(sweep, links ? FIRST_SAVED_REGISTER : 0);
    return true;
}

static void follow(struct sweep *sweep, uint64_t address, uint32_t word)
{
    struct holding *result = &sweep->registers[word & 31], base = sweep->registers[word >> 5 & 31];
    if (follow_branch(sweep, address, word))
        return;
    if ((word & 0x9f000000) == 0x90000000) { /* ADRP */
        uint64_t pages = signed_field(word, 5, 19) << 2 | (word >> 29 & 3);
        *result =
            (struct holding){.page = round_down(address, 4096) + (pages << 12), .since = address};
    } else if ((word & 0xffc00000) == 0xf9400000) { /* LDR with an unsigned offset */
        uint64_t slot = base.page + 8 * (word >> 10 & 0xfff);
        *result = (struct holding){
            .slot = base.since && !base.slot && has_address(sweep->search->slots, slot) ? slot : 0,
            .since = base.since};
        result->since = result->slot ? result->since : 0;
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* MOV between registers */
        *result = sweep->registers[word >> 16 & 31];
    } else {
        for (uint32_t written = aarch64_written(word); written; written &= written - 1)
            sweep->registers[__builtin_ctz(written)] = (struct holding){0};
    }
}

static void sweep_all(struct call_search *search, bool for_stubs)
{
    list_each (code, search->code) {
        struct sweep sweep = {.search = search, .code = code, .for_stubs = for_stubs};
        if (for_stubs && search->object->sections.count && !code->is_plt)
            continue;
        for (uint64_t at = 0; fits(at, INSTRUCTION_SIZE, code->bytes.size);
             at += INSTRUCTION_SIZE) {
            if (has_address(search->starts, code->address + at))
                forget(&sweep, COUNT_OF(sweep.registers));
            follow(&sweep, code->address + at, word_at(code, code->address + at));
        }
    }
}

void decode_aarch64(struct call_search *search)
{
    sweep_all(search, true);
    sort_addresses(search->stubs);
    sweep_all(search, false);
}
