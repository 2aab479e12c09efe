/*
 * The constants that a call is given, such as a name for dlsym. The code is followed in a straight
 * line from the start of the calling function. A value that passes through memory is lost.
 */
#include "calls/tracker.h"

enum {
    X86_RDX = 2,
    X86_RSI = 6,
    X86_RDI = 7,
    AARCH64_CALLER_SAVED = 0x7ffff
};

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
static bool follow_to(struct tracker *tracker, uint64_t start, uint64_t end, bool x86,
                      struct eltool_error *error)
{
    if (start > tracker->address) {
        tracker->address = start;
        forget(tracker, UINT32_MAX);
    }
    while (tracker->address < end) {
        struct span bytes = object_bytes_at(tracker->object, tracker->address);
        if (!bytes.size)
            break;
        if (!x86)
            follow_aarch64(tracker, bytes);
        else if (!follow_x86_64(tracker, bytes, error))
            return false;
    }
    return true;
}

bool find_arguments(struct call_search *search, struct eltool_error *error)
{
    enum {
        FURTHEST_START = 65536
    };
    struct tracker tracker = {.object = search->object, .arena = search->arena};
    bool x86 = search->object->header.e_machine == EM_X86_64;
    list_each (site, search->sites) {
        uint64_t address = site->public.address, start = last_up_to(search->starts, address);
        if (!is_instruction(site->public.kind) || !start || address - start > FURTHEST_START)
            continue;
        if (!follow_to(&tracker, start, address, x86, error))
            return false;
        if (tracker.address != address)
            continue;
        site->arguments[0] = tracker.registers[x86 ? X86_RDI : 0];
        site->arguments[1] = tracker.registers[x86 ? X86_RSI : 1];
        site->arguments[2] = tracker.registers[x86 ? X86_RDX : 2];
    }
    return true;
}
